"""GitHub's own descriptions of its API and webhooks, from the packages in tests/package.json."""

import json
import re
import subprocess
from urllib.parse import parse_qsl

import jsonschema

from support.cli import missing
from support.paths import DEPS

MODULES = DEPS / "octokit/node_modules"

VALIDATE_GRAPHQL = """
const { buildSchema, parse, validate } = require("graphql");
const text = require("fs").readFileSync("node_modules/@octokit/graphql-schema/schema.graphql");
const schema = buildSchema(text.toString(), { assumeValid: true });
const problems = process.argv.slice(1).flatMap(query => validate(schema, parse(query)));
console.log(JSON.stringify(problems.map(problem => problem.message)));
"""


def load(path):
    if not (MODULES / "@octokit" / path).exists():
        missing("the npm packages that `make test` installs")
    return json.loads((MODULES / "@octokit" / path).read_text())


def webhook_examples():
    """Each (event, payload)."""
    return [(event["name"], example)
            for event in load("webhooks-examples/api.github.com/index.json")
            for example in event["examples"]]


def graphql_problems(queries):
    return json.loads(subprocess.check_output(["node", "-e", VALIDATE_GRAPHQL, *queries],
                                              cwd=MODULES.parent))


def closed(schema):
    """The schema, refusing properties that it does not name. GitHub would ignore a misspelt one."""
    if "items" in schema:
        return {**schema, "items": closed(schema["items"])}
    if "properties" not in schema:
        return schema
    properties = {name: closed(inner) for name, inner in schema["properties"].items()}
    return {**schema, "properties": properties, "additionalProperties": False}


class Description:
    def __init__(self, name):
        self.document = load(f"openapi/generated/{name}.json")
        self.resolver = jsonschema.RefResolver("", self.document)

    def resolve(self, part):
        return self.resolver.resolve(part["$ref"])[1] if "$ref" in part else part

    def find(self, method, path):
        matches = [template for template, operations in self.document["paths"].items()
                   if method.lower() in operations
                   and re.fullmatch(re.sub(r"\{[^}]+\}", "[^/]+", template), path)]
        assert matches, f"GitHub has no {method} {path}"
        template = min(matches, key=lambda template: template.count("{"))
        return self.document["paths"][template][method.lower()]

    def check(self, request):
        """Raises unless the logged request is as described; returns its operation's id."""
        path, _, query = request.path.removeprefix("/api/v3").partition("?")
        operation = self.find(request.method, path)
        parameters = {parameter["name"]: self.resolve(parameter["schema"])
                      for parameter in map(self.resolve, operation.get("parameters", []))
                      if parameter["in"] == "query"}
        for name, value in parse_qsl(query):
            schema = parameters[name]
            self.validate(int(value) if schema["type"] == "integer" else value, schema)
        if request.body is not None or operation.get("requestBody", {}).get("required"):
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            self.validate(request.body, closed(self.resolve(schema)))
        return operation["operationId"]

    def validate(self, value, schema):
        jsonschema.Draft7Validator(schema, resolver=self.resolver).validate(value)
