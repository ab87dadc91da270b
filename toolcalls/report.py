"""The scores of a run of records, or of a file of predictions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from .scoring import Counted, Prediction, arguments_of, counts_of, predictions_in

Answers = Mapping[str, Mapping[int, Prediction]]
"""By record and trial."""


class Scores(Stored):
    """How one agent did on one channel."""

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
    """The scores of every agent and channel, with how the records ended and what the requests took."""

    scores: tuple[Scores, ...]
    endings: dict[str, int]
    usage: dict[str, Usage]


def report_on(run: Run) -> CallReport:
    """Scores a run of records from what its folder holds."""
    records = {record.id: record for record in read_file(records_file(run))}
    answers = defaultdict[tuple[str, str], dict[str, dict[int, Prediction]]](lambda: defaultdict(dict))
    planned = Counter((scenario.agent, scenario.line or "text") for scenario in run.manifest.scenarios())
    endings = Counter[str]()
    usage = [attempt.usage for attempt in run.attempts()]
    for dialogue in run.dialogues():
        scenario = dialogue.scenario
        endings[dialogue.ending] += 1
        usage.append(dialogue.usage)
        if dialogue.scored:
            by_record = answers[scenario.agent, scenario.line or "text"]
            by_record[scenario.task][scenario.trial] = predictions_in(dialogue.events)
    scores = list[Scores]()
    for (agent, channel), count in planned.items():
        in_text: Answers = {} if channel == "text" else answers[agent, "text"]
        scores.append(_scores(agent, channel, count, records, answers[agent, channel], in_text))
    return CallReport(scores=tuple(scores), endings=dict(endings), usage=total_usage(usage))


def score_file(records: Sequence[Record], path: Path) -> CallReport:
    """Scores a file of predictions against the records.

    Predictions are paired by id, which is a record's place if it has none. A missing one is unscored.
    """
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
    has_no_ids = list(known) == [str(place + 1) for place in range(len(known))]
    if len(answers) < len(known) and has_no_ids:
        raise InputError(
            f"{path}: has {len(answers)} predictions for {len(known)} records, and no ids to pair them by."
        )
    scores = _scores(path.stem, "text", len(known), known, answers, {})
    return CallReport(scores=(scores,), endings={}, usage={})


def _scores(
    agent: str, channel: str, planned: int, records: Mapping[str, Record], answers: Answers, in_text: Answers
) -> Scores:
    scored = sum(len(trials) for trials in answers.values())
    return Scores(
        agent=agent,
        channel=channel,
        records=Dialogues(planned=planned, scored=scored, unscored=planned - scored),
        metrics=_metrics(records, answers),
        mistakes=_mistakes(records, answers),
        speech=_speech_effects(records, answers, in_text),
    )


def _metrics(records: Mapping[str, Record], answers: Answers) -> dict[str, Any]:
    """The figures, nested by their paths."""
    counts_by_record = (_all_counts(records[key], trials.values()) for key, trials in answers.items())
    metrics: dict[str, Any] = {}
    for (*path, name), figure in shares(counts_by_record).items():
        place = metrics
        for step in path:
            place = place.setdefault(step, {})
        place[name] = figure
    return metrics


def _all_counts(record: Record, predictions: Iterable[Prediction]) -> Iterator[Counted]:
    for predicted in predictions:
        yield from counts_of(record, predicted)
        yield from arguments_of(record, predicted)
        yield from personal_counts(record, predicted)


def _mistakes(records: Mapping[str, Record], answers: Answers) -> dict[str, dict[str, int]]:
    mistakes = defaultdict[str, Counter[str]](Counter)
    for key, trials in answers.items():
        for predicted in trials.values():
            for setting, cause in mistakes_in(records[key], predicted):
                mistakes[setting][cause] += 1
    return {setting: dict(causes.most_common()) for setting, causes in mistakes.items()}


def _speech_effects(records: Mapping[str, Record], spoken: Answers, typed: Answers) -> dict[str, Difference]:
    changes = defaultdict[str, list[float]](list)
    for key in spoken.keys() & typed.keys():
        shared_trials = spoken[key].keys() & typed[key].keys()
        heard = _share_right_by_kind(records[key], [spoken[key][trial] for trial in shared_trials])
        read = _share_right_by_kind(records[key], [typed[key][trial] for trial in shared_trials])
        for kind in read:
            changes[kind].append(heard[kind] - read[kind])
    found = {kind: paired_difference(sorted(changes[kind]), BETWEEN_SHARES) for kind in sorted(changes)}
    return {kind: change for kind, change in found.items() if change}


def _share_right_by_kind(record: Record, predictions: Iterable[Prediction]) -> dict[str, float]:
    marks = defaultdict[str, list[float]](list)
    for predicted in predictions:
        for (_, kind), count in arguments_of(record, predicted):
            marks[kind].append(count.numerator)
    return {kind: sum(values) / len(values) for kind, values in marks.items()}
