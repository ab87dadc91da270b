"""The same batch on Ray. Workers play, and the coordinator alone writes."""

import asyncio
import logging
import os
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

from ....inputs.crashes import describe_exception
from ....inputs.errors import InputError
from ....models.machine import cores, import_extra
from ...experiment.parts import BatchSettings
from ...records.dialogue import Dialogue, Scenario
from ...records.folder import Run, write_whole
from ..batch import OnEvent
from .bundle import WorkerBundle
from .worker import Worker, digests_of

TRIES = 3
SECONDS_TO_START = 600


@dataclass
class _Actor:
    actor: Any
    busy: int = 0


class WorkerPool:
    """A worker that dies is replaced if the cluster has room, and its dialogues are played again elsewhere."""

    def __init__(self, ray: Any, bundle: WorkerBundle, run: Run) -> None:
        self._ray = ray
        self._bundle = ray.put(bundle)
        self._run = run
        self._workers: list[_Actor] = []
        self._starting: set[asyncio.Task[None]] = set()

    async def start(self, workers: int) -> None:
        """Work begins with the first that is ready."""
        for _ in range(workers):
            self._starting.add(asyncio.create_task(self._start_worker()))
        await self._least_busy()

    async def play(self, scenario: Scenario, on_event: OnEvent | None = None) -> Dialogue | None:
        """A worker sends a dialogue back whole, so its events are told only when it has ended."""
        for _ in range(TRIES):
            worker = await self._least_busy()
            worker.busy += 1
            try:
                record, clips = await worker.actor.play.remote(scenario)
            except self._ray.exceptions.RayActorError:
                self._replace(worker)
                continue
            finally:
                worker.busy -= 1
            for reference, clip in clips.items():
                if not (self._run.path / reference).exists():
                    await asyncio.to_thread(write_whole, self._run.path / reference, clip)
            dialogue = Dialogue.model_validate_json(record)
            if on_event:
                for event in dialogue.events:
                    on_event(scenario, event)
            return dialogue
        return None

    async def close(self) -> None:
        for task in self._starting:
            task.cancel()
        with suppress(TimeoutError):
            closing = asyncio.gather(*(worker.actor.close.remote() for worker in self._workers), return_exceptions=True)
            await asyncio.wait_for(closing, 5)

    async def _start_worker(self) -> None:
        remote = self._ray.remote(Worker).options(num_cpus=1, max_concurrency=4096, scheduling_strategy="SPREAD")
        actor = remote.remote()
        theirs: dict[str, str | None] = await actor.set_up.remote(self._bundle)
        for what, ours in digests_of(self._run.manifest).items():
            if theirs.get(what) != ours:
                raise InputError(f"{what} is not the same there")
        self._workers.append(_Actor(actor))

    def _replace(self, worker: _Actor) -> None:
        if worker in self._workers:
            self._workers.remove(worker)
            self._ray.kill(worker.actor)
            self._starting.add(asyncio.create_task(self._start_worker()))

    async def _least_busy(self) -> _Actor:
        while not self._workers:
            if not (waiting := [task for task in self._starting if not task.done()]):
                failure = next(filter(None, (task.exception() for task in self._starting)))
                reason = describe_exception(getattr(failure, "cause", None) or failure).splitlines()[0]
                raise InputError(f"No worker could start: {reason}. Each needs mmtau, and any module that you name.")
            done, _ = await asyncio.wait(waiting, timeout=SECONDS_TO_START, return_when=asyncio.FIRST_COMPLETED)
            if not done:
                raise InputError("The cluster has had no free core for ten minutes. Free one, then run this again.")
        return min(self._workers, key=lambda worker: worker.busy)


@asynccontextmanager
async def on_cluster(settings: BatchSettings, bundle: WorkerBundle, run: Run) -> AsyncGenerator[WorkerPool]:
    """Gives workers on Ray. The cluster `local` is started on this machine, and any other is an address."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray = import_extra("ray", "ray")
    options: dict[str, Any] = {}
    if settings.cluster == "local":
        options = {"num_cpus": cores(), "include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    try:
        ray.init(settings.cluster, logging_level=logging.ERROR, log_to_driver=False, **options)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"--cluster {settings.cluster}: {error} Give `local`, or a Ray cluster's address.") from None
    try:
        pool = WorkerPool(ray, bundle, run)
        try:
            available = int(ray.cluster_resources().get("CPU", 1))
            await pool.start(max(1, min(available, settings.concurrency)))
            yield pool
        finally:
            await pool.close()
    finally:
        ray.shutdown()
