"""The scores of a run of records, or of a file of predictions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from ..inputs.errors import InputError
from ..metrics.reporting.report import Dialogues, total_usage
from ..metrics.scoring.figures import shares
from ..metrics.scoring.statistics.paired import BETWEEN_SHARES, Difference, paired_difference
from ..models.usage import Usage
from ..simulator.records.events import Stored
from ..simulator.records.folder import Run
from .personal.scoring import mistakes_in, personal_counts
from .reading import read_file
from .records import Record
from .running import records_file
from .scoring import Prediction, arguments_of, counts_of, predictions_in

Answers = Mapping[str, Mapping[int, Prediction]]
"""By record and trial."""


class Scores(Stored):
    agent: str
    channel: str
    """`text`, or a line."""
    records: Dialogues
    metrics: dict[str, Any]
    """Figures under `call`, `turn`, `conversation`, `other`, `arguments` and `personalised`."""
    mistakes: dict[str, dict[str, int]]
    """For each setting of the personalised suite, the wrong cases by what was missed."""
    speech: dict[str, Difference]
    """For each kind of argument, the share right on this line less that in text."""


class CallReport(Stored):
    scores: tuple[Scores, ...]
    endings: dict[str, int]
    usage: dict[str, Usage]


def report_on(run: Run) -> CallReport:
    records = {record.id: record for record in read_file(records_file(run))}
    answers = defaultdict[tuple[str, str], dict[str, dict[int, Prediction]]](lambda: defaultdict(dict))
    planned = Counter((scenario.agent, scenario.line or "text") for scenario in run.manifest.scenarios())
    endings = Counter[str]()
    usage = [attempt.usage for attempt in run.attempts()]
    for dialogue in run.dialogues():
        scenario = dialogue.scenario
        endings[dialogue.ending] = endings[dialogue.ending] + 1
        usage.append(dialogue.usage)
        if dialogue.scored:
            answers[scenario.agent, scenario.line or "text"][scenario.task][scenario.trial] = predictions_in(
                dialogue.events
            )
    scores = (
        _scores(
            agent, channel, count, records, answers[agent, channel], answers[agent, "text"] if channel != "text" else {}
        )
        for (agent, channel), count in planned.items()
    )
    return CallReport(scores=tuple(scores), endings=dict(endings), usage=total_usage(usage))


def score_file(records: Sequence[Record], path: Path) -> CallReport:
    """Predictions are paired by id, which is a record's place if it has none. A missing one is unscored."""
    known = {record.id: record for record in records}
    answers = dict[str, dict[int, Prediction]]()
    for guess in read_file(path, predicted=True):
        if guess.id not in known or len(guess.turns) != len(known[guess.id].turns):
            raise InputError(
                f"{path}: no record has the id {guess.id!r} and {len(guess.turns)} turns. Check the two files."
            )
        pairs = zip(guess.turns, known[guess.id].turns, strict=True)
        if any(said.query and said.query.split() != asked.query.split() for said, asked in pairs):
            raise InputError(
                f"{path}: prediction {guess.id} answers another query than that record. Check their order."
            )
        answers[guess.id] = {1: [list(turn.actions) for turn in guess.turns]}
    if len(answers) < len(known) and list(known) == [str(place + 1) for place in range(len(known))]:
        raise InputError(
            f"{path}: has {len(answers)} predictions for {len(known)} records, and no ids to pair them by."
        )
    return CallReport(scores=(_scores(path.stem, "text", len(known), known, answers, {}),), endings={}, usage={})


def _scores(
    agent: str, channel: str, planned: int, records: Mapping[str, Record], answers: Answers, in_text: Answers
) -> Scores:
    counters = (counts_of, arguments_of, personal_counts)
    units = (
        chain.from_iterable(count(records[key], predicted) for predicted in trials.values() for count in counters)
        for key, trials in answers.items()
    )
    metrics: dict[str, Any] = {}
    for (*path, name), figure in shares(units).items():
        place = metrics
        for step in path:
            place = place.setdefault(step, {})
        place[name] = figure
    mistakes = defaultdict[str, Counter[str]](Counter)
    for key, trials in answers.items():
        for setting, cause in chain.from_iterable(
            mistakes_in(records[key], predicted) for predicted in trials.values()
        ):
            mistakes[setting][cause] += 1
    scored = sum(map(len, answers.values()))
    return Scores(
        agent=agent,
        channel=channel,
        records=Dialogues(planned=planned, scored=scored, unscored=planned - scored),
        metrics=metrics,
        mistakes={setting: dict(causes.most_common()) for setting, causes in mistakes.items()},
        speech=_speech_effects(records, answers, in_text),
    )


def _speech_effects(records: Mapping[str, Record], spoken: Answers, typed: Answers) -> dict[str, Difference]:
    def right(record: Record, predictions: Iterable[Prediction]) -> dict[str, float]:
        counted = [
            (path[1], count.numerator) for predicted in predictions for path, count in arguments_of(record, predicted)
        ]
        return {kind: sum(a for k, a in counted if k == kind) / n for kind, n in Counter(k for k, _ in counted).items()}

    changes = defaultdict[str, list[float]](list)
    for key in spoken.keys() & typed.keys():
        twins = spoken[key].keys() & typed[key].keys()
        heard, read = (right(records[key], (answers[key][trial] for trial in twins)) for answers in (spoken, typed))
        for kind in read:
            changes[kind].append(heard[kind] - read[kind])
    found = {kind: paired_difference(sorted(changes[kind]), BETWEEN_SHARES) for kind in sorted(changes)}
    return {kind: change for kind, change in found.items() if change}
