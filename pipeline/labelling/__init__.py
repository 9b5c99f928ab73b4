"""Running models and turning their output into labels."""

from pipeline.labelling.classifier import Classifier, load_classifier

__all__ = ["Classifier", "load_classifier"]
