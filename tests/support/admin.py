"""A client of the admin API that checks every answer against schema/openapi.json."""
import contextlib
import http.client
import json
import re

import jsonschema

from support.paths import ROOT
from support.service import ADMIN_TOKEN, PATIENCE

DESCRIPTION = ROOT / "schema/openapi.json"
OPENAPI = json.loads(DESCRIPTION.read_text())
ROUTES = [(method.upper(), path) for path, methods in OPENAPI["paths"].items()
          for method in methods]


def validate(method, route, status, media_type, body):
    report = DESCRIPTION.with_name("report.schema.json")
    resolver = jsonschema.RefResolver(DESCRIPTION.as_uri(), OPENAPI,
                                      {report.as_uri(): json.loads(report.read_text())})
    answers = OPENAPI["paths"][route][method.lower()]["responses"]
    answer = answers[str(status)] if status < 400 else OPENAPI["components"]["responses"]["Problem"]
    jsonschema.validate(body, answer["content"][media_type]["schema"], resolver=resolver,
                        cls=jsonschema.Draft202012Validator)


class Admin:
    def __init__(self, service):
        self.service = service
        self.served = set()  # the routes that have succeeded

    def __call__(self, method, path, body=None, status=None, token=ADMIN_TOKEN, headers=None):
        """The answer's body. Its status must be `status`, or by default a success."""
        headers = (headers or {}) | ({"Authorization": f"Bearer {token}"} if token else {})
        data = body if body is None or isinstance(body, str) else json.dumps(body)
        connection = http.client.HTTPConnection(self.service.admin_address, timeout=PATIENCE)
        with contextlib.closing(connection):
            connection.request(method, path, data, headers)
            response = connection.getresponse()
            media_type = response.getheader("Content-Type").split(";")[0]
            text = (response.readline() if "stream" in media_type else response.read()).decode()
        assert response.status == status if status else response.status < 300, text
        self.headers = response.headers
        answer = json.loads(text) if media_type.endswith("json") else text
        for known, route in ROUTES:
            if known == method and re.fullmatch(re.sub("{.*}", "[^/]+", route), path.split("?")[0]):
                validate(method, route, response.status, media_type, answer)
                self.served |= {(method, route)} if response.status < 300 else set()
        return answer

    def get(self, path, **options):
        return self("GET", f"/api/v1/{path}", **options)
