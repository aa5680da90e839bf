"""What every tool takes and gives, and the one way from a request to an answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kbpublic.base import limits
from kbpublic.mcp.errors import ToolError
from kbpublic.mcp.scope import Scope
from kbpublic.search.answer import Source
from kbpublic.search.snippets import clipped

Json = dict[str, Any]
QueryText = Annotated[
    str,
    Field(
        min_length=1,
        max_length=limits.QUERY_CHARACTERS,
        description="Words in Russian or English. Any form of a word matches; meaning does not.",
    ),
]
Cursor = Annotated[
    str,
    Field(max_length=100, description="The last answer's `next_cursor`, with the same arguments."),
]

_MESSAGE_CHARACTERS = 500


class Arguments(BaseModel):
    # Models often send an issue's number as a number.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    def check_policy(self, scope: Scope) -> None:
        """Raises `DENIED`, from the arguments alone: no file or credential is touched."""


class ProjectArguments(Arguments):
    project_id: str = Field(min_length=1, max_length=200)

    def check_policy(self, scope: Scope) -> None:
        if self.project_id.casefold() != scope.project.casefold():
            raise ToolError("DENIED", f"This server serves only the project `{scope.project}`.")


class Answer(BaseModel):
    project_id: str
    source: Source
    truncated: bool
    returned: int = Field(ge=0)
    remaining: int = Field(ge=0)
    next_cursor: str | None


_Arguments = TypeVar("_Arguments", bound=Arguments)
_Provider = TypeVar("_Provider")


@dataclass(frozen=True)
class Tool(Generic[_Arguments, _Provider]):
    name: str
    description: str
    arguments: type[_Arguments]
    answer: type[Answer]
    provider: Callable[[Scope], _Provider]
    call: Callable[[_Provider, _Arguments], Json]
    uses_network: bool = False

    def run(self, scope: Scope, given: Mapping[str, object]) -> Json:
        arguments = self._validated(given)
        arguments.check_policy(scope)
        provider = self.provider(scope)
        answer = self.call(provider, arguments)
        checked = self.answer.model_validate({"project_id": scope.project, **answer})
        return checked.model_dump(mode="json")

    def _validated(self, given: Mapping[str, object]) -> _Arguments:
        """A null stands for an argument that is left out."""
        try:
            return self.arguments.model_validate(
                {name: value for name, value in given.items() if value is not None}
            )
        except ValidationError as problem:
            faults = "; ".join(
                f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}"
                for fault in problem.errors()
            )
            takes = ", ".join(self.arguments.model_fields) or "no arguments"
            message = f"{clipped(faults, _MESSAGE_CHARACTERS)}. This tool takes {takes}."
            raise ToolError("INVALID_INPUT", message) from None
