"""A Pipecat pipeline as the agent, with no server and no phone account."""

from contextlib import suppress

from ....models.machine import import_extra
from ..player import Player, Setup
from .framework import Bridge, FrameworkMaker

_DEFAULT_LOG_HANDLER = 0
"""Loguru's, which prints every line of Pipecat's debugging."""


class PipecatAgent(FrameworkMaker):
    """Keys reach the pipeline as `InputDTMFFrame`s."""

    takes_keys = True

    def __init__(self, player: Player, setup: Setup) -> None:
        logger = import_extra("loguru", "pipecat").logger
        logger.disable("pipecat")  # it logs as it is imported
        try:
            import_extra("pipecat.pipeline.worker", "pipecat")
            from .pipecat_pipeline import run_pipeline

            self._run_pipeline = run_pipeline
            super().__init__(player, setup)
        finally:
            logger.enable("pipecat")
        # Only now, as many bots remove it themselves and would fail if it were gone.
        with suppress(ValueError):
            logger.remove(_DEFAULT_LOG_HANDLER)

    async def run_agent(self, bridge: Bridge) -> None:
        await self._run_pipeline(bridge)
