"""What a skill is, wherever it was defined."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, get_type_hints

import msgspec

from agent_jev_hooks.errors import UserError

Json = dict[str, Any]


class SkillError(UserError):
    """A skill, a plan or a file about them cannot be used."""


class Result(msgspec.Struct, frozen=True):
    """What every call returns."""

    status: Literal["ok", "error"]
    data: Any = None
    message: str = ""


class Example(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A request that the skill serves, and the parameters that it calls for."""

    request: str
    parameters: Json | None = None


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    version: str = ""
    domain: str = ""
    permissions: Sequence[str] = ()
    """An agent needs all of these to call it."""
    dependencies: Sequence[str] = ()
    """Skills that must be registered too. A planner is shown them along with this one."""
    examples: Sequence[Example] = ()
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """A JSON Schema of an object."""
    function: Callable[[Json], Result] | None = None
    """None for a skill that is only instructions for a host's model."""
    folder: Path | None = None
    template: str = ""
    """For a variant, the skill that it was made from."""
    manual: bool = False
    """Its front matter has `disable-model-invocation`, so no model should be pointed to it."""

    @property
    def properties(self) -> Json:
        """Each parameter's schema. `true`, which is a schema too, reads as an empty one."""
        declared = self.parameters.get("properties")
        named = declared.items() if isinstance(declared, dict) else ()
        return {name: schema if isinstance(schema, dict) else {} for name, schema in named}

    @property
    def schema(self) -> Json:
        """What a call is checked against. A misspelt parameter is refused, unless the author allows extra ones."""
        return {"type": "object", "unevaluatedProperties": False, **self.parameters}

    def fault(self, parameters: Mapping[str, Any]) -> str | None:
        """Why these parameters do not fit, if they do not."""
        return _fault(parameters, self.schema)

    def variant(
        self, name: str, description: str, fixed: Mapping[str, Any], examples: Sequence[Example] = ()
    ) -> "Skill":
        """This skill with some parameters fixed. They leave the schema, and no caller can change them."""
        if unknown := sorted(fixed.keys() - self.properties.keys()):
            raise SkillError(f"the variant {name} fixes {unknown[0]}, which is no parameter of {self.name}")
        definitions = {"$defs": self.parameters.get("$defs", {})}
        if fault := _fault(fixed, definitions | {"properties": self.properties}):
            raise SkillError(f"the variant {name} fixes a bad value: {fault}")
        parameters = {
            **self.parameters,
            "properties": {key: schema for key, schema in self.properties.items() if key not in fixed},
            "required": [key for key in self.parameters.get("required", ()) if key not in fixed],
        }
        whole = self.function
        function = whole and (lambda given: whole({**given, **fixed}))
        changes: Json = {"examples": examples, "parameters": parameters, "function": function, "template": self.name}
        return replace(self, name=name, description=description, **changes)


def skill(**fields: Any) -> Callable[[Callable[..., Any]], Skill]:
    """Make a `Skill` of a typed function, taking any of its fields.

    The name, the description and the schema come from the function's name, docstring and annotations.
    It returns a `Result`, or just the data.
    """

    def define(function: Callable[..., Any]) -> Skill:
        arguments = _arguments(function)
        definitions = msgspec.json.schema_components([arguments])[1]
        schema = definitions.pop(arguments.__name__)
        del schema["title"]

        def call(parameters: Json) -> Result:
            returned = function(**msgspec.structs.asdict(msgspec.convert(parameters, arguments)))
            result = returned if isinstance(returned, Result) else Result("ok", returned)
            return msgspec.json.decode(msgspec.json.encode(result), type=Result)

        derived = {
            "name": function.__name__.replace("_", "-"),
            "description": " ".join((function.__doc__ or "").split()),
            "parameters": schema | ({"$defs": definitions} if definitions else {}),
        }
        return Skill(**derived | fields, function=call)

    return define


def _arguments(function: Callable[..., Any]) -> type[msgspec.Struct]:
    hints = get_type_hints(function, include_extras=True)
    fields: list[Any] = []
    for name, parameter in inspect.signature(function).parameters.items():
        if name not in hints or parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise SkillError(f"the parameter {name} of {function.__name__} must have a type and be passed by name")
        default = msgspec.NODEFAULT if parameter.default is parameter.empty else parameter.default
        fields.append((name, hints[name], default))
    return msgspec.defstruct("_Arguments", fields, kw_only=True)


def _fault(value: Mapping[str, Any], schema: Json) -> str | None:
    import referencing
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    try:  # With an empty registry, a `$ref` is never fetched.
        formats = Draft202012Validator.FORMAT_CHECKER
        validator = Draft202012Validator(schema, registry=referencing.Registry(), format_checker=formats)
        error = best_match(validator.iter_errors(value))
    except Exception as broken:  # jsonschema raises whatever a malformed schema leads to.
        return f"its schema is broken ({str(broken).partition(chr(10))[0]})"
    return error and ": ".join([*map(str, error.absolute_path), error.message])
