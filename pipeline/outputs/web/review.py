"""Asking a person for labels, and recording them."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from pipeline import clock
from pipeline.outputs.web.agreement import Agreement
from pipeline.outputs.web.queries import AnswerQuery, CorrectionQuery, ReviewQuery
from pipeline.outputs.web.rendering import Visit, link
from pipeline.outputs.web.site import Site
from pipeline.records import Label
from pipeline.store import dashboard, labels, reviews


def _stored(site: Site, headline_id: int) -> dashboard.Headline:
    if found := dashboard.headline(site.store, headline_id):
        return found
    raise HTTPException(404, f"There is no labelled headline {headline_id}.")


def review(site: Site, request: Request) -> Response:
    query, visit = ReviewQuery.of(request), Visit(site, request)
    offered = query.fix or (
        reviews.draw_at_random(site.store)
        if query.mode == "random"
        else reviews.least_sure(site.store, query.after)
    )
    return visit.page(
        "review",
        query=query,
        offered=offered and _stored(site, offered),
        previous=query.answered and query.after and _stored(site, query.after),
        agreement=Agreement(reviews.random_sample(site.store)),
        reviewed=reviews.count_reviews(site.store),
        recent=reviews.RECENT,
    )


def answer(site: Site, request: Request) -> Response:
    query = AnswerQuery.of(request)
    # A fix names its own headline, so it must not add one to the sample. One already in stays in.
    drawn = query.mode == "random" and not query.fixing
    labels.correct(site.store, query.headline, Label(query.label), clock.now, drawn_at_random=drawn)
    return RedirectResponse(link("review", mode=query.mode, after=query.headline, answered=1), 303)


def correct(site: Site, request: Request) -> Response:
    query = CorrectionQuery.of(request)
    story_id = _stored(site, query.headline).story_id
    labels.correct(site.store, query.headline, Label(query.label), clock.now)
    return RedirectResponse(link("story", id=story_id), 303)
