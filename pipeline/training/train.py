"""Following a recipe, from its data to a calibrated model folder."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pipeline.errors import InputError
from pipeline.labelling.decision import Floats, probabilities
from pipeline.labelling.folder import EMBEDDED, MANIFEST, WEIGHTS, Calibration, read_manifest
from pipeline.labelling.runtime import Runtime
from pipeline.training import lessons, linear, metrics, summary
from pipeline.training.calibrate import calibrate, log_likelihood
from pipeline.training.card import write_card
from pipeline.training.corpus import Corpus, assemble, read_training_rows
from pipeline.training.evaluate import Evaluation, Scored, evaluate
from pipeline.training.examples import Example, is_topical, read_examples, texts_of
from pipeline.training.export import load_network, save_network
from pipeline.training.fit import fit
from pipeline.training.network import Network
from pipeline.training.output import drafting
from pipeline.training.recipe import EMBEDDED_BASE, Recipe, load_recipe
from pipeline.training.seen import record_training
from pipeline.training.splits import folds

Logits = Callable[[Sequence[str]], Floats]


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Trainer:
    work: Path
    """Holds checkpoints, and the models of any recipes that this one builds on."""
    say: Callable[[str], None]
    track: Callable[[list[Any], str], Iterable[Any]]
    within: tuple[Path, ...] = ()

    def _model_folder(self, source: str | Path) -> Path | None:
        """The folder of one of our models, trained now if `source` is a recipe."""
        path = EMBEDDED if source == EMBEDDED_BASE else Path(source).resolve()
        if path.suffix != ".toml":
            return path if (path / MANIFEST).exists() else None
        if path in self.within:
            raise InputError(f"{path} builds on itself.")
        recipe = load_recipe(path)
        inner = replace(self, within=(*self.within, path))
        corpus = inner._corpus(recipe)
        folder = self.work / f"{recipe.name}-{inner._fingerprint(recipe, corpus)}"
        if not folder.exists():
            self.say(f"Training {path.name} first.")
            inner._train(recipe, corpus, folder)
        return folder

    def _fingerprint(self, recipe: Recipe, corpus: Corpus) -> str:
        """Changes with anything that would make a checkpoint the wrong one to resume."""
        sources: list[str | Path] = [
            recipe.base,
            *(recipe.distil.teachers if recipe.distil else ()),
        ]
        models = [
            read_manifest(f).checksums if (f := self._model_folder(s)) else s for s in sources
        ]
        settings = recipe.model_dump(
            include={
                "method": True,
                "layers": True,
                "vocabulary": True,
                "max_tokens": True,
                "special_tokens": True,
                "training": True,
            }
            | {
                "data": {"no_topic", "repeat"},
                "distil": {"temperature", "share", "shares", "unlabelled_repeat"},
                "exits": {"layers"},
            },
        )
        rows = [
            (e.text, e.label, e.source)
            for part in (corpus.train, *corpus.valid.values())
            for e in part
        ]
        return _digest(models, settings, rows, corpus.unlabelled)

    def _corpus(self, recipe: Recipe) -> Corpus:
        return assemble(recipe.data, *read_training_rows(recipe.data), recipe.training.seed)

    def _network(self, recipe: Recipe, corpus: Corpus) -> Network:
        torch.manual_seed(recipe.training.seed)
        exits = {}
        if recipe.exits and recipe.method == "finetune":
            exits = dict(zip(recipe.exits.layers, recipe.exits.doubt, strict=True))
        if parent := self._model_folder(recipe.base):
            network = load_network(parent, list(exits))
        else:
            network = Network.from_checkpoint(recipe.base, max_tokens=recipe.max_tokens)
        if recipe.layers:
            network.keep_layers(recipe.layers)
        if not recipe.special_tokens:
            network.drop_special_tokens()
        if recipe.vocabulary:
            network.shrink_vocabulary(texts_of(corpus.train) + corpus.unlabelled, recipe.vocabulary)
        for layer, doubt in exits.items():
            network.exit_after(layer).doubt = doubt
        return network

    def _lessons(self, recipe: Recipe, corpus: Corpus) -> lessons.Lessons:
        data, distil = recipe.data, recipe.distil
        taught = lessons.from_labels(
            corpus.train, recipe.training.class_weights, data.no_topic, data.repeat
        )
        if not distil:
            return taught
        unlabelled = corpus.unlabelled if distil.unlabelled_repeat else []
        texts = taught.texts + unlabelled
        shares = np.array([distil.shares.get(row.source, distil.share) for row in corpus.train])
        asked = np.flatnonzero([*shares, *[1] * len(unlabelled)])
        p = np.full((len(texts), 4), np.nan)
        questions = [texts[i] for i in asked]
        opinions = [self._opinions(t, questions, distil.temperature) for t in distil.teachers]
        p[asked] = np.mean(opinions, axis=0)
        return lessons.with_opinions(taught, unlabelled, p, shares, distil.unlabelled_repeat)

    def _opinions(self, teacher: Path, texts: list[str], temperature: float) -> Floats:
        if not (folder := self._model_folder(teacher)):
            raise InputError(f"The teacher {teacher} is not a model folder or a recipe.")
        kept = self.work / f"{_digest(read_manifest(folder).checksums, texts)}.npy"
        if not kept.exists():
            self.say(f"Asking {teacher.name} about {len(texts)} texts.")
            np.save(partial := kept.with_suffix(".partial.npy"), Runtime(folder).logits(texts))
            partial.replace(kept)
        return probabilities(np.load(kept), Calibration(temperature, temperature))

    def _judge(self, recipe: Recipe, corpus: Corpus, network: Network, epoch: int) -> float:
        scores = []
        for name, rows in corpus.valid.items():
            logits, truth = network.logits(texts_of(rows)), metrics.truth_of(rows)
            said = Scored.of(logits, Calibration(), topical=is_topical(rows)).predicted
            classes, macro = metrics.class_scores(truth, said)
            loss = -log_likelihood(logits, truth)
            self.say(
                summary.class_sheet(
                    f"Epoch {epoch}, {name}: macro-F1 {macro}, loss {loss:.3f}", classes
                ).text()
            )
            scores.append(-loss if recipe.training.stop_on == "loss" else macro.value)
        return float(np.average(scores, weights=[len(rows) for rows in corpus.valid.values()]))

    def _fit(self, recipe: Recipe, corpus: Corpus, folder: Path) -> tuple[Logits, str]:
        """Fit, write the weights to `folder`, and return them loaded, with a line on the method."""
        weights = recipe.training.class_weights
        if recipe.method == "tfidf":
            return linear.fit_tfidf(corpus.train, weights), ""
        self.work.mkdir(parents=True, exist_ok=True)
        network = self._network(recipe, corpus)
        if recipe.method == "embeddings":
            head = linear.fit_head(
                network.embeddings(texts_of(corpus.train)), corpus.train, weights
            )
            network.head.load_state_dict(
                dict(zip(("weight", "bias"), map(torch.tensor, head), strict=True))
            )
            method = "The encoder is unchanged, and the head is a logistic regression."
        else:
            key = self._fingerprint(recipe, corpus)
            if (checkpoint := self.work / f"{key}.pt").exists():
                self.say(f"Resuming from {checkpoint}.")
            best = fit(
                network,
                self._lessons(recipe, corpus),
                recipe.training,
                judge=lambda network, epoch: self._judge(recipe, corpus, network, epoch),
                checkpoint=checkpoint,
                track=lambda batches, epoch: self.track(batches, f"Epoch {epoch}"),
            )
            method = (
                f"Epoch {best} of {recipe.training.epochs} did best on the valid rows, and is kept."
            )
        self.say(method)
        parent = self._model_folder(recipe.base)
        if not (parent or is_topical(corpus.train)):
            network.open_filter()
            method += " It met no off-topic row, so its filter lets everything through."
        base = read_manifest(parent).base if parent else "/".join(Path(recipe.base).parts[-2:])
        save_network(network, texts_of(corpus.train), folder, recipe.name, base)
        return Runtime(folder).logits, method

    def _calibration(self, recipe: Recipe, corpus: Corpus, logits: Logits) -> Calibration:
        parts = list(map(read_examples, recipe.calibration.data)) or corpus.valid.values()
        rows = [row for part in parts for row in part]
        return calibrate(logits(texts_of(rows)), rows, Calibration(), recipe.calibration)

    def _train(self, recipe: Recipe, corpus: Corpus, output: Path) -> list[Evaluation]:
        audited = f"The audit found that {'; '.join(corpus.findings)}."
        self.say(audited + (" They are left out." if recipe.data.clean else " They are kept."))
        with drafting(output) as folder:
            logits, method = self._fit(recipe, corpus, folder)
            calibration = self._calibration(recipe, corpus, logits)
            figures = [
                evaluate(
                    name,
                    rows,
                    Scored.of(logits(texts_of(rows)), calibration, topical=is_topical(rows)),
                )
                for name, rows in (corpus.valid | corpus.test).items()
            ]
            if (folder / WEIGHTS).exists():
                replace(read_manifest(folder), calibration=calibration).write(folder)
                record_training(folder, texts_of(corpus.train), self._model_folder(recipe.base))
                write_card(folder, corpus.train, recipe.notes, method, figures)
        return figures

    def train(self, recipe: Recipe, output: Path) -> list[Evaluation]:
        """Write the model to `output`, and return its figures on the valid and test files."""
        return self._train(recipe, self._corpus(recipe), output)

    def cross_validate(
        self, recipe: Recipe, examples: Sequence[Example] | None, count: int
    ) -> tuple[Sequence[Example], Scored]:
        """Score each row with a model that never saw it.

        `examples` join the recipe's training rows, fold by fold. With none, those rows are split.
        """
        rows, unlabelled = read_training_rows(recipe.data)
        others, examples = (rows, examples) if examples else ([], rows)
        parts = []
        for number, (kept, held) in enumerate(folds(examples, count, recipe.training.seed), 1):
            self.say(f"Fold {number} of {count}.")
            held_out = [examples[i] for i in held]
            data = recipe.data.model_copy(update={"clean": True})
            corpus = assemble(
                data,
                others + [examples[i] for i in kept],
                unlabelled,
                recipe.training.seed,
                also_held=held_out,
            )
            with tempfile.TemporaryDirectory() as folder:
                logits, _ = self._fit(recipe, corpus, Path(folder))
            calibration = self._calibration(recipe, corpus, logits)
            parts.append(
                (
                    held,
                    Scored.of(
                        logits(texts_of(held_out)), calibration, topical=is_topical(examples)
                    ),
                )
            )
        return examples, Scored.gathered(parts)
