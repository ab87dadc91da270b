"""One request for one of a run's pages."""

from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse

from ..simulator.records.dialogue import Dialogue
from .index import Snapshot
from .rendering import render
from .runs import ViewedRuns


class Visit:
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
        """The chosen judge goes along."""
        kept = {key: value for key, value in ({"judge": self.query.get("judge")} | query).items() if value}
        return f"/runs/{self.number}/{page}{'?' if kept else ''}{urlencode(kept)}"

    def page(self, template: str, **values: Any) -> HTMLResponse:
        names = [folder.resolve().name for folder in self.runs.folders]
        shared = {"viewed": self.viewed, "link": self.link, "query": self.query, "runs": names, "number": self.number}
        return HTMLResponse(render(template, **shared | values))
