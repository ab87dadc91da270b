"""One request for one of a run's pages."""

from functools import cached_property
from typing import Any, Literal
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse

from ..simulator.records.dialogue import Dialogue
from .index import Snapshot
from .rendering import render
from .runs import ViewedRuns


class Visit:
    """Gives a page the run, judge and dialogue that its URL names, and makes its links."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.query = {key: value for key, value in request.query_params.items() if value}
        self.runs: ViewedRuns = request.app.state.runs
        self.number: int = request.path_params.get("run", 0)
        self.viewed = self.runs.viewed(self.number, self.query.get("judge"))
        self.run = self.viewed.run

    @cached_property
    def snapshot(self) -> Snapshot:
        return self.viewed.index.current()

    def dialogue(self) -> Dialogue:
        return self.run.dialogue(self.request.path_params["dialogue"])

    def link(self, page: str = "", /, **query: Any) -> str:
        """The URL of one of this run's pages. The chosen judge goes along."""
        with_judge = {"judge": self.query.get("judge")} | query
        kept = {key: value for key, value in with_judge.items() if value}
        path = f"/runs/{self.number}/{page}"
        if not kept:
            return path
        return f"{path}?{urlencode(kept)}"

    def here(self, **changes: Any) -> str:
        """This page's URL, with some of its query changed."""
        page = self.request.url.path.split("/", 3)[3]
        return self.link(page, **self.query | changes)

    @property
    def audio(self) -> Literal["whole", "if ready"]:
        """A page comes at once, and then asks for itself again with the whole call."""
        return "whole" if "whole" in self.query else "if ready"

    def page(self, template: str, **values: Any) -> HTMLResponse:
        """Renders a template with these values, and with those that every page needs."""
        names = [folder.resolve().name for folder in self.runs.folders]
        shared = {"viewed": self.viewed, "link": self.link, "query": self.query, "runs": names, "number": self.number}
        return HTMLResponse(render(template, here=self.here, **shared | values))
