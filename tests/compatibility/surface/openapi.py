"""The routes, parameters, bodies and answers that /openapi.json describes."""

from surface.facts import joined

from support.web_server import serving

NOT_PUBLIC = ("/api/records", "/api/dashboard")


def observe(cli):
    with serving() as client:
        return describe(client.get("/openapi.json").json())


def describe(document):
    facts, schemas = {}, document["components"]["schemas"]
    for path, methods in document["paths"].items():
        for method, operation in () if path.startswith(NOT_PUBLIC) else methods.items():
            facts |= _operation(f"{method.upper()} {path}", operation, schemas)
    return facts


def _operation(route, operation, schemas):
    facts, required = {}, []
    for parameter in operation.get("parameters", []):
        name = f"{parameter['in']} {parameter['name']}"
        facts |= _schema(f"{route} {name}", parameter["schema"], schemas)
        required += [name] * parameter.get("required", False)
    body = operation.get("requestBody", {})
    required += ["body"] * body.get("required", False)
    for content in body.get("content", {}).values():
        facts |= _schema(f"{route} body $", content["schema"], schemas)
        for _, part in _parts("$", content["schema"], schemas, deep=False):
            required += [f"body {field}" for field in part.get("required", [])]
    for status, response in operation["responses"].items():
        for media_type, content in response.get("content", {}).items():
            facts[f"{route} {status} is {media_type}"] = True
            facts |= _schema(f"{route} {status} $", content.get("schema", {}), schemas)
    return facts | {f"{route} requires": sorted(required)}


def _schema(label, schema, schemas):
    parts = list(_parts(label, schema, schemas))
    facts = joined((path, part["type"]) for path, part in parts if "type" in part)
    for path, part in parts:
        if part.get("default") is not None:
            facts[f"{path} default"] = part["default"]
        facts |= {f"{path} may be {word}": True for word in part.get("enum", [])}
    return facts


def _parts(path, schema, schemas, deep=True):
    """References are followed, since the names of the models are internal."""
    yield path, schema
    if "$ref" in schema:
        yield from _parts(path, schemas[schema["$ref"].rpartition("/")[2]], schemas, deep)
    for choice in schema.get("anyOf", []):
        yield from _parts(path, choice, schemas, deep)
    if deep:
        for name, field in schema.get("properties", {}).items():
            yield from _parts(f"{path}.{name}", field, schemas)
        if "items" in schema:
            yield from _parts(f"{path}[]", schema["items"], schemas)
