"""What requests and answers hold. No field of a request is a path, a model or a URL."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, create_model

from empathkit.api.comparing import COMPARISON_COLUMNS
from empathkit.api.pairs import pairs
from empathkit.api.reading import read_options
from empathkit.api.replying import MOST_DRAFTS, REPLY_COLUMNS
from empathkit.api.scoring import SCORE_COLUMNS
from empathkit.formats.columns import TURN_COLUMNS, Columns
from empathkit.formats.record import DateOrder, ReadOptions
from empathkit.scoring.sensibility import Level
from empathkit.scoring.speakers import SPEAKER_COLUMNS
from empathkit.scoring.threads import THREAD_COLUMNS
from empathkit.server import limits

_POST = "I failed my exam again and I feel like a fraud."
_ANSWER = "I'm so sorry. What worries you most right now?"
_CHAT = [{"speaker": "ana", "text": _POST}, {"speaker": "ben", "text": _ANSWER}]


def _bounded(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    # Every row has every key, so a new key in each message would cost their number squared.
    if len(set().union(*messages)) > limits.COLUMNS:
        raise ValueError(f"They have over {limits.COLUMNS} different keys. Leave some out")
    level: list[Any] = list(messages)
    for _ in range(limits.NESTING):
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for values in inside for each in values if isinstance(each, dict | list)]
    if level:
        raise ValueError(f"They are nested over {limits.NESTING} deep. Leave out the deep values")
    return messages


# Objects only: to the verbs, a list of strings would be a list of paths.
Messages = Annotated[
    list[dict[str, Any]],
    Field(
        min_length=1,
        examples=[_CHAT],
        description="Objects with `text`, and optionally `speaker`, `conversation_id`, `turn_id`, "
        "`reply_to` and `timestamp`; or a chat log of `role` and `content`.",
    ),
    AfterValidator(_bounded),
]
Name = Annotated[str, Field(max_length=limits.NAME_CHARACTERS)]
Text = Annotated[str, Field(max_length=limits.MESSAGE_CHARACTERS)]
Number = Annotated[int, Field(strict=True, ge=-(2**63), lt=2**63)]
Seed = Annotated[int, Field(strict=True, ge=0, lt=2**32)]


def _example(**fields: Any) -> ConfigDict:
    return ConfigDict(extra="forbid", json_schema_extra={"examples": [fields]})


class _Reading(BaseModel):
    columns: dict[Name, Name] | None = Field(None, description='Ours to yours: {"text": "body"}.')
    dates: DateOrder | None = None

    def reading(self) -> ReadOptions:
        return read_options(columns=self.columns, dates=self.dates)


class Batch(_Reading):
    model_config = _example(messages=_CHAT)
    messages: Messages


class SpeakersBatch(Batch):
    across_conversations: bool = Field(False, strict=True)


class ReportBatch(Batch):
    anonymise: bool = Field(False, strict=True)


class ReplyBatch(Batch):
    model_config = _example(messages=_CHAT[:1], n=3)
    n: int = Field(3, strict=True, ge=1, le=MOST_DRAFTS, description="Drafts per conversation.")
    conversation: Name | Number | None = None
    to: Name | Number | None = Field(None, description="The turn to answer.")
    speaker: Name | None = Field(None, description="Who will send it.")
    sensibility: Level | None = None
    seed: Seed | None = None
    limit: int | None = Field(None, strict=True, ge=1, lt=2**32, description="The N most urgent.")


class Sides(_Reading):
    model_config = _example(a=[_CHAT[0], {"speaker": "ben", "text": "Study more."}], b=_CHAT)
    a: Messages
    b: Messages
    speaker: Name | None = Field(None, description="Whose replies count.")
    seed: Seed = 0


class FileOptions(BaseModel):
    """As the command line's options of the same names."""

    model_config = ConfigDict(extra="forbid")
    format: Name | None = None
    column: list[Name] = Field([], description="OURS=THEIRS")
    gap: Name | None = None
    dates: DateOrder | None = None
    sheet: Name | None = None

    def reading(self) -> ReadOptions:
        columns = pairs("--column", self.column, "text=Message")
        return read_options(
            format=self.format, columns=columns, gap=self.gap, dates=self.dates, sheet=self.sheet
        )


class SpeakersFileOptions(FileOptions):
    across_conversations: bool = False


class ReportFileOptions(FileOptions):
    anonymise: bool = False
    with_notices: bool = Field(False, description="Answer with JSON: `html` and `notices`.")


class Message(BaseModel):
    model_config = _example(**_CHAT[0])
    text: Text | None
    speaker: Name | Number | None = None
    turn_id: Name | Number | None = Field(None, description="Without one, its number from 1.")
    reply_to: Name | Number | None = None
    timestamp: Name | None = None


class Pasted(BaseModel):
    model_config = _example(text=f"Ana: {_POST}\nBen: Study more.")
    text: str = Field(max_length=limits.PASTED_CHARACTERS)
    to: Name | None = Field(None, description="The turn to answer, if not the most in need.")


class Typed(BaseModel):
    model_config = _example(message=_POST, reply=_ANSWER)
    message: str = Field(max_length=limits.PASTED_CHARACTERS, description="The one answered.")
    reply: Text


# The rest only describes answers, for the OpenAPI document.


class Problem(BaseModel):
    detail: str = Field(description="The cause and the cure.")


class Started(BaseModel):
    conversation_id: str


class Evidence(BaseModel):
    kind: str
    start: int = Field(description="In code points.")
    end: int
    text: str


class Verdict(BaseModel):
    kind: str
    state: Literal["missing", "present", "strong"] | None
    hint: str | None


class PastedTurn(BaseModel):
    turn_id: str
    speaker: str | None
    text: str | None
    emotion: str | None
    risk: bool | None
    note: str | None


class Situation(BaseModel):
    turns: list[PastedTurn]
    to: str
    note: str | None = Field(description="Why there can be no draft for that turn.")
    guidance: str | None
    risk_guidance: str | None = Field(description="Where anyone at all may be in danger.")


_TYPES: dict[str, Any] = {
    "text": str,
    "integer": int,
    "number": float,
    "boolean": bool,
    "evidence": list[Evidence],
}


def _row(name: str, columns: Columns, **more: Any) -> Any:
    fields: dict[str, Any] = {column: _TYPES[kind] | None for column, kind in columns.items()}
    return create_model(name, __config__=ConfigDict(extra="allow"), **fields, **more)


def _rows(name: str, row: Any) -> Any:
    notices = Field(description="What the command would say on standard error.")
    return create_model(name, rows=list[row], notices=(list[str], notices))


TurnRow = _row("TurnRow", TURN_COLUMNS | SCORE_COLUMNS | {"source": "text", "model": "text"})
Check = _row("Check", SCORE_COLUMNS, kinds=list[Verdict])
Turns = _rows("Turns", TurnRow)
Speakers = _rows("Speakers", _row("SpeakerRow", SPEAKER_COLUMNS))
Threads = _rows("Threads", _row("ThreadRow", THREAD_COLUMNS))
Comparison = _rows("Comparison", _row("ComparisonRow", COMPARISON_COLUMNS))
Drafts = _rows("Drafts", _row("DraftRow", REPLY_COLUMNS))
