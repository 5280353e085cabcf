"""Ties each route of the JSON API to its models, checks its requests by them, and describes it as OpenAPI."""

import re
from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any, NamedTuple, TypeVar

import orjson
from flask import Blueprint, Flask, request
from pydantic import BaseModel, ValidationError
from pydantic.json_schema import models_json_schema
from werkzeug.routing import Rule

from webapp import __version__
from webapp.common import limits
from webapp.common.errors import InputError
from webapp.web.api_shapes import Body, Error, Json, Query, Upload

View = Callable[..., Any]
Model = TypeVar("Model", bound=BaseModel)

_SCHEMAS = "#/components/schemas/"
_IN_PATH = re.compile(r"<(?:(int):)?(\w+)>")
_ERRORS_SHOWN = 3
_KEY_CHARACTERS = 40


class Operation(NamedTuple):
    summary: str
    status: int
    reply: type[BaseModel] | None
    """None for a file."""
    body: type[Body] | None
    query: type[Query] | None


def route(
    blueprint: Blueprint,
    method: str,
    rule: str,
    reply: type[BaseModel] | None,
    *,
    status: int = 200,
    body: type[Body] | None = None,
    query: type[Query] | None = None,
    most_bytes: int = limits.API_BODY_BYTES,
) -> Callable[[View], View]:
    """Register a view. It gets its checked `body` and `query` as arguments, and its docstring is its summary."""

    def register(view: View) -> View:
        @wraps(view)
        def checked_view(**path: Any) -> Any:
            given: dict[str, BaseModel] = {}
            # A download checks its own query. Other routes are checked even if they take none, to refuse stray keys.
            if reply is not None:
                arguments = checked(query or Query, request.args.to_dict(), "The address's query")
                if query:
                    given["query"] = arguments
            if body is Upload:
                given["body"] = _upload()
            elif body or method != "GET":
                sent = checked(body or Body, _json_body(most_bytes), "The request's body")
                if body:
                    given["body"] = sent
            return view(**path, **given), status

        checked_view.__dict__["operation"] = Operation(view.__doc__ or "", status, reply, body, query)
        blueprint.add_url_rule(rule, view_func=checked_view, methods=[method])
        return view

    return register


def _json_body(most_bytes: int) -> Any:
    request.max_content_length = most_bytes
    return loaded(request.get_data() or b"{}", "The request's body")


def _upload() -> Upload:
    if not request.files.getlist("files"):
        raise InputError(
            "Send the files as multipart form data, each in a field called “files”. JSON records go to /records."
        )
    fields = request.form.to_dict() | request.files.to_dict() | {"files": request.files.getlist("files")}
    return checked(Upload, fields, "The form")


def loaded(text: str | bytes, what: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(f"{what} is not valid JSON: {error}.") from None


def checked(model: type[Model], value: Any, what: str) -> Model:
    if not isinstance(value, dict):
        raise InputError(f"{what} must be a JSON object.")
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise InputError(f"{what} is not as it should be. {_explained(error, model)}") from None


def _explained(error: ValidationError, model: type[BaseModel]) -> str:
    faults = error.errors(include_url=False, include_input=False)[:_ERRORS_SHOWN]
    sentences = []
    for fault in faults:
        key = ".".join(str(part)[:_KEY_CHARACTERS] for part in fault["loc"])
        sentences.append(f"“{key}”: {fault['msg']}.")
    has_unknown_key = any(fault["type"] == "extra_forbidden" and len(fault["loc"]) == 1 for fault in faults)
    if has_unknown_key:
        keys = ", ".join(sorted(model.model_fields))
        sentences.append(f"The keys are: {keys}." if keys else "It takes none.")
    return " ".join(sentences)


def description(app: Flask) -> Json:
    operations: list[tuple[Rule, Operation]] = []
    for rule in app.url_map.iter_rules():
        operation = getattr(app.view_functions[rule.endpoint], "operation", None)
        if operation:
            operations.append((rule, operation))
    models = dict.fromkeys(model for _, one in operations for model in (Error, one.reply, one.body) if model)
    _, schemas = models_json_schema([(model, "validation") for model in models], ref_template=_SCHEMAS + "{model}")
    paths: dict[str, Json] = {}
    for rule, operation in operations:
        (method,) = (rule.methods or set()) - {"HEAD", "OPTIONS"}
        paths.setdefault(_IN_PATH.sub(r"{\2}", rule.rule), {})[method.lower()] = _described(rule, operation)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Twinsift", "version": __version__},
        "paths": paths,
        "components": {"schemas": schemas["$defs"], "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}],
    }


def _described(rule: Rule, operation: Operation) -> Json:
    def content(model: type[BaseModel]) -> Json:
        media_type = "multipart/form-data" if model is Upload else "application/json"
        return {"content": {media_type: {"schema": {"$ref": _SCHEMAS + model.__name__}}}}

    number = {"type": "integer", "minimum": 1, "examples": [1]}
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": number if is_number else {"type": "string"}}
        for is_number, name in _IN_PATH.findall(rule.rule)
    ]
    in_query = operation.query.model_json_schema()["properties"] if operation.query else {}
    parameters += [{"name": name, "in": "query", "schema": schema} for name, schema in in_query.items()]
    success = content(operation.reply) if operation.reply else {"content": {"*/*": {}}}
    described = {
        "operationId": rule.endpoint.rpartition(".")[2],
        "summary": operation.summary,
        "parameters": parameters,
        "responses": {
            str(operation.status): {"description": HTTPStatus(operation.status).phrase, **success},
            "default": {"description": "What went wrong", **content(Error)},
        },
    }
    if operation.body:
        is_required = any(field.is_required() for field in operation.body.model_fields.values())
        described["requestBody"] = {"required": is_required, **content(operation.body)}
    return described
