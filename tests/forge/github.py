"""A strict fake of GitHub, laid out as Enterprise Server is."""

import functools
import hashlib
import json
import re
import secrets
import uuid
from urllib.parse import parse_qsl, urlencode

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from .dialect import API, ISSUE, PULL, REPO, Dialect
from .driver import CHECK, OWNER, Check
from .fake import iso, sign
from .server import Reply, refuse, route

APP_ID = 4242
HOURLY_QUOTA = 5000
LEVELS = {None: 0, "read": 1, "write": 2}
CONCLUSIONS = ("success", "failure", "neutral", "cancelled", "skipped", "timed_out",
               "action_required")


@functools.cache
def app_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def pem(key):
    return key.private_bytes(serialization.Encoding.PEM,
                             serialization.PrivateFormat.TraditionalOpenSSL,
                             serialization.NoEncryption()).decode()


def unprocessable(problem):
    refuse(422, "Unprocessable Entity", errors=[problem])


def graphql_error(kind, message):
    raise Reply(200, {"data": None, "errors": [{"type": kind, "message": message}]})


def graphql_operation(_, request):
    return "resolve" if request.json["query"].startswith("mutation") else "list_threads"


class FakeGitHub(Dialect):
    kind = "github"
    status_states = {"pending": "pending", "success": "success", "failure": "failure",
                     "error": "failure"}

    def __init__(self, folder, app=True, **options):
        self.app = app
        self.bot = "bulkhead[bot]" if app else "bulkhead"
        self.token = None if app else "ghp_" + secrets.token_hex(18)
        self.installation = 9001
        self.token_seconds = 3600
        self.tokens = {}  # the installation's, each with what it was narrowed to
        self.granted = {"metadata": "read", "contents": "write", "pull_requests": "write",
                        "checks": "write", "issues": "read", "merge_queues": "read"}
        self.events = ["pull_request", "pull_request_review", "pull_request_review_comment",
                       "pull_request_review_thread", "issue_comment", "merge_group"]
        self.app_hook = {}
        self.manifests = {}  # by the code that converts each
        self.quota_used = 0
        self.has_rulesets = True  # else rules are kept as branch protection
        self.ties_checks = app  # whether rules name the App that a check must come from
        super().__init__(folder, **options)

    def answer(self, request):
        """An ETag holds for one token. A search, a 304 and the App's own login cost no quota."""
        reply = super().answer(request)
        login = request.headers.get("Authorization", "")
        if not request.path.startswith("/api/v3/") or login.startswith("Bearer eyJ"):
            return reply
        if request.method == "GET" and reply.status == 200 and not isinstance(reply.body, bytes):
            tag = f'W/"{hashlib.sha1((login + json.dumps(reply.body)).encode()).hexdigest()}"'
            if request.headers.get("If-None-Match") == tag:
                return Reply(304)
            reply.headers = {**reply.headers, "ETag": tag}
        is_search = request.path.startswith("/api/v3/search/")
        with self.lock:
            self.quota_used += not is_search
        quota = {"X-RateLimit-Resource": "search" if is_search else "core",
                 "X-RateLimit-Remaining": 29 if is_search else HOURLY_QUOTA - self.quota_used}
        reply.headers = quota | reply.headers
        return reply

    def settings(self, name="main"):
        entry = super().settings(name)
        if self.app:
            del entry["token"]
            entry.update(app_id=APP_ID, private_key=f"vault:{name}-key")
        return entry

    def secrets(self, name="main"):
        if not self.app:
            return super().secrets(name)
        return {f"{name}-key": pem(app_key()), f"{name}-hook": self.webhook_secret}

    def revoke_tokens(self):
        for grant in self.tokens.values():
            grant["expires"] = 0

    # Credentials

    def require_jwt(self, request):
        try:
            claims = jwt.decode(request.credential("Bearer") or "", app_key().public_key(),
                                algorithms=["RS256"],
                                options={"verify_exp": False, "verify_iat": False})
        except jwt.InvalidTokenError:
            refuse(401, "A JSON web token could not be decoded")
        if str(claims.get("iss")) != str(APP_ID):
            refuse(401, "'Issuer' claim ('iss') names no App")
        if claims["iat"] > self.now():
            refuse(401, "'Issued at' claim ('iat') must be in the past")
        if claims["exp"] > self.now() + 600:
            refuse(401, "'Expiration time' claim ('exp') is too far in the future")
        if claims["exp"] <= self.now():
            refuse(401, "'Expiration time' claim ('exp') must be in the future")

    def grant_of(self, token):
        if token and token in (self.token, self.owner_token):
            permissions = {**self.granted, "statuses": "write", "checks": "read"}
            return {"repos": None, "permissions": permissions}
        grant = self.tokens.get(token)
        return grant if grant and grant["expires"] > self.now() else None

    def require_token(self, request):
        if not request.headers.get("User-Agent"):
            refuse(403, "Request forbidden by administrative rules")
        if self.is_public_read(request):
            return {"repos": None, "permissions": {"metadata": "read", "pull_requests": "read"}}
        grant = self.grant_of(request.credential("Bearer") or request.credential("token"))
        return grant or refuse(401, "Bad credentials")

    @staticmethod
    def allows(grant, repo, permission, level):
        return (repo and (grant["repos"] is None or repo.id in grant["repos"])
                and LEVELS[grant["permissions"].get(permission)] >= LEVELS[level])

    def repo_for(self, request, permission, level):
        grant, repo = self.require_token(request), self.repos.get(request.args["repo"])
        if not self.allows(grant, repo, "metadata", None):
            refuse(404, "Not Found")
        if not self.allows(grant, repo, permission, level):
            refuse(403, "Resource not accessible by integration")
        return repo

    def may_fetch(self, repo, user, password):
        grant = self.grant_of(password)
        return (grant and (user == "x-access-token" or not self.app)
                and self.allows(grant, repo, "contents", "read"))

    @route("GET", API + "/app", "app")
    def get_app(self, request):
        self.require_jwt(request)
        return {"id": APP_ID, "slug": "bulkhead", "permissions": self.granted,
                "events": self.events, "html_url": f"{self.url}/apps/bulkhead"}

    @route("POST", "(/organizations/[^/]+)?/settings/apps/new", "browser")
    def submit_manifest(self, request):
        """As if the user had confirmed GitHub's page."""
        manifest = json.loads(dict(parse_qsl(request.raw.decode()))["manifest"])
        if not manifest.get("url") or len(manifest["name"]) > 34:
            unprocessable("Invalid GitHub App configuration")
        code = secrets.token_hex(20)
        self.manifests[code] = manifest
        query = urlencode({"code": code, **request.query})
        return Reply(302, None, {"Location": f"{manifest['redirect_url']}?{query}"})

    @route("POST", API + r"/app-manifests/(?P<code>\w+)/conversions", "convert")
    def convert_manifest(self, request):
        manifest = self.manifests.pop(request.args["code"], None) or refuse(404, "Not Found")
        self.granted, self.events = manifest["default_permissions"], manifest["default_events"]
        self.app_hook = {**manifest["hook_attributes"], "secret": self.webhook_secret}
        return Reply(201, {"id": APP_ID, "pem": pem(app_key()), "html_url": f"{self.url}/apps/b",
                           "webhook_secret": self.webhook_secret})

    @route("PATCH", API + "/app/hook/config", "hooks")
    def configure_hook(self, request):
        self.require_jwt(request)
        self.app_hook.update(request.json)
        return {}

    @route("GET", API + "/app/hook/deliveries", "hooks")
    def list_deliveries(self, request):
        self.require_jwt(request)
        return [{"status_code": delivery.status or 0,
                 "status": "OK" if delivery.status == 202 else "failed to connect to host"}
                for delivery in reversed(self.deliveries)]

    def installation_json(self):
        return {"id": self.installation, "account": {"login": OWNER}, "suspended_at": None,
                "permissions": self.granted}

    @route("GET", API + "/app/installations", "app")
    def list_installations(self, request):
        self.require_jwt(request)
        return self.paged(request, [self.installation_json()] if self.installation else [])

    @route("GET", REPO + "/installation", "app")
    def get_installation(self, request):
        self.require_jwt(request)
        if request.args["repo"] not in self.repos or not self.installation:
            refuse(404, "Not Found")
        return self.installation_json()

    @route("POST", API + r"/app/installations/(?P<id>\d+)/access_tokens", "token")
    def create_token(self, request):
        self.require_jwt(request)
        if int(request.args["id"]) != self.installation:
            refuse(404, "Not Found")
        asked = request.json or {}
        permissions = asked.get("permissions", self.granted)
        if any(LEVELS[level] > LEVELS[self.granted.get(name)]
               for name, level in permissions.items()):
            refuse(422, "The permissions requested are not granted to this installation.")
        ids = {name.split("/")[1]: repo.id for name, repo in self.repos.items()}
        repos = asked.get("repository_ids") or [ids.get(n) for n in asked.get("repositories", [])]
        if not set(repos) <= set(ids.values()):
            refuse(422, "There is at least one repository that does not exist or is not accessible")
        token = f"ghs_{APP_ID}_{secrets.token_urlsafe(222)}.-_{secrets.token_urlsafe(219)}"
        expires = self.now() + self.token_seconds
        self.tokens[token] = {"repos": repos or None, "permissions": permissions,
                              "expires": expires}
        return Reply(201, {"token": token, "expires_at": iso(expires), "permissions": permissions})

    # People and repositories

    def user_json(self, login):
        return {**super().user_json(login), "type": "Bot" if login.endswith("[bot]") else "User"}

    @route("GET", API + "/user", "user")
    def get_self(self, request):
        self.require_token(request)
        if self.app:
            refuse(403, "Resource not accessible by integration")
        return self.user_json(self.bot)

    @route("GET", API + "/users/(?P<login>[^/]+)", "user")
    def get_user(self, request):
        self.require_token(request)
        login = request.args["login"]
        return self.user_json(login) if login in self.user_ids else refuse(404, "Not Found")

    @route("GET", REPO + "/collaborators/(?P<login>[^/]+)/permission", "access")
    def get_permission(self, request):
        self.repo_for(request, "metadata", "read")
        login = request.args["login"]
        if login not in self.user_ids:
            refuse(404, f"{login} is not a user")
        return {"permission": self.access.get(login, "none"), "user": self.user_json(login)}

    @route("GET", API + "/user/repos", "list_repos")
    @route("GET", API + "/installation/repositories", "list_repos")
    def list_repos(self, request):
        grant = self.require_token(request)
        if self.app != request.path.endswith("/repositories"):
            refuse(403, "Resource not accessible with this kind of token")
        repos = [self.repo_json(repo) for repo in self.repos.values()
                 if self.allows(grant, repo, "metadata", "read")]
        reply = self.paged(request, repos)
        if self.app:
            reply.body = {"total_count": len(repos), "repositories": reply.body}
        return reply

    def paged(self, request, items):
        found, number, last = self.page(request, items)
        links = [(number - 1, "prev")] * (number > 1)
        links += [(number + 1, "next"), (last, "last")] * (number < last)
        header = ", ".join(f'<{self.link(request, n)}>; rel="{name}"' for n, name in links)
        return Reply(200, found, {"Link": header} if links else {})

    def sorts_by_update(self, query):
        return query.get("sort") == "updated" and query.get("direction") == "desc"

    def pull_json(self, pull):
        stack = pull.below and {"base": {"ref": pull.trunk, "sha": pull.repo.branches[pull.trunk]}}
        return {**super().pull_json(pull), "stack": stack}

    @route("GET", API + "/search/issues", "search")
    def search(self, request):
        grant = self.require_token(request)
        terms = re.fullmatch(r"is:pr user:(\S+) updated:>=([\d:T-]+Z)", request.query["q"])
        found = [{"id": repo.id * 1000 + pull.number,
                  "repository_url": f"{self.url}/api/v3/repos/{repo.name}"}
                 for repo in self.repos.values() for pull in repo.pulls
                 if repo.name.startswith(terms[1] + "/") and iso(pull.updated) >= terms[2]
                 and self.allows(grant, repo, "pull_requests", "read")]
        reply = self.paged(request, found[:1000])
        reply.body = {"total_count": len(found), "incomplete_results": False, "items": reply.body}
        return reply

    @route("GET", REPO + "/git/matching-refs/(?P<start>.+)", "list_refs")
    def list_refs(self, request):
        return [{"ref": f"refs/heads/{name}", "object": {"sha": commit}}
                for name, commit in self.repo_for(request, "contents", "read").branches.items()
                if f"heads/{name}".startswith(request.args["start"])]

    @route("GET", PULL + "/reviews", "list_reviews")
    def list_reviews(self, request):
        states = {True: "APPROVED", False: "CHANGES_REQUESTED", None: "COMMENTED"}
        return self.paged(request, [
            {"id": review["id"], "user": self.user_json(review["author"]), "body": review["body"],
             "state": states[review.get("approves")], "commit_id": review.get("commit"),
             "submitted_at": iso(review.get("created", 0))}
            for review in self.pull_for(request).review_records])

    @route("GET", PULL + "/files", "diff")
    def get_diff(self, request):
        refuse(406, "Sorry, the diff is too large")

    # Comments

    def text_of(self, fields, required=True):
        body = fields.get("body") or ""
        if required and not body.strip():
            unprocessable("Body cannot be blank")
        if len(body) > 65536:
            unprocessable("Body is too long (maximum is 65536 characters)")
        return body

    def note_json(self, note):
        # Members who keep their membership private look like this too.
        fields = {**super().note_json(note), "author_association": "CONTRIBUTOR"}
        if note.path:
            fields.update(path=note.path, line=None if note.outdated else note.line,
                          html_url=f"{note.pull.url}#discussion_r{note.id}")
        if note.parent:
            fields["in_reply_to_id"] = note.parent.id
        return fields

    @route("GET", ISSUE + "/comments", "list_comments")
    @route("GET", PULL + "/comments", "list_threads")
    def list_comments(self, request):
        inline = "/pulls/" in request.path
        return self.paged(request, [self.note_json(note) for note in self.pull_for(request).notes
                                    if bool(note.path) == inline and not note.pending])

    def place(self, pull, commit, comment):
        """Checks an inline comment, and gives its Note's fields."""
        if commit not in pull.heads:
            unprocessable("commit_id is not part of the pull request")
        old_path, lines = pull.diff(commit, comment.get("path"))
        line, start = comment.get("line"), comment.get("start_line")
        if not old_path:
            unprocessable("Path could not be resolved")
        if comment.get("side", "RIGHT") != "RIGHT" or line not in lines:
            unprocessable("Line could not be resolved")
        if start is not None and (start >= line or lines.get(start, [0])[0] != lines[line][0]):
            unprocessable("start_line must precede the line, and be part of the same hunk")
        position = {key: value for key, value in comment.items() if key != "body"}
        return {"body": self.text_of(comment), "author": self.bot, "path": comment["path"],
                "line": line, "start_line": start, "position": position}

    @route("POST", PULL + "/reviews", "post_review")
    def post_review(self, request):
        pull, fields = self.pull_for(request, "write"), request.json
        if fields.get("event") not in (None, "COMMENT", "APPROVE", "REQUEST_CHANGES"):
            unprocessable("event is not one of APPROVE, REQUEST_CHANGES and COMMENT")
        places = [self.place(pull, fields.get("commit_id", pull.head), comment)
                  for comment in fields.get("comments", [])]
        pending = "event" not in fields
        review = pull.add_review(self.text_of(fields, required=not places), self.bot,
                                 pending=pending, event=fields.get("event"))
        for place in places:
            self.announce_inline(pull.add_note(**place, review=review["id"], pending=pending))
        return {"id": review["id"]}

    @route("POST", PULL + "/comments", "post_review")
    def post_inline(self, request):
        pull = self.pull_for(request, "write")
        note = pull.add_note(**self.place(pull, request.json.get("commit_id"), request.json))
        self.announce_inline(note)
        return Reply(201, self.note_json(note))

    @route("POST", PULL + r"/comments/(?P<id>\d+)/replies", "reply")
    def post_reply(self, request):
        pull = self.pull_for(request, "write")
        parent = self.find_note(pull.repo, request, inline=True)
        note = pull.add_reply(parent.parent or parent, self.text_of(request.json), self.bot)
        self.announce_inline(note)
        return Reply(201, self.note_json(note))

    @route("PATCH", REPO + r"/pulls/comments/(?P<id>\d+)", "edit_thread")
    def edit_inline(self, request):
        note = self.own_note(request, inline=True)
        note.body = self.text_of(request.json)
        self.announce_inline(note, "edited")
        return self.note_json(note)

    @route("DELETE", REPO + r"/pulls/comments/(?P<id>\d+)", "delete")
    def delete_inline(self, request):
        note = self.own_note(request, inline=True)
        note.pull.remove_note(note)
        return Reply(204)

    @route("POST", "/api/graphql", graphql_operation)
    def graphql(self, request):
        grant, query = self.require_token(request), request.json["query"]
        variables = request.json["variables"]
        if query.startswith("mutation"):
            return self.resolve_thread(grant, variables["id"], "unresolveReviewThread" not in query)
        repo = self.repos.get(f"{variables['owner']}/{variables['name']}")
        if not self.allows(grant, repo, "pull_requests", "read"):
            graphql_error("NOT_FOUND", "Could not resolve to a Repository")
        notes = [note for note in repo.pulls[variables["number"] - 1].notes
                 if note.path and not note.parent]
        start = int(variables["after"] or 0)
        end = start + self.largest_page
        nodes = [{"id": f"PRRT_{note.id}", "isResolved": bool(note.resolver),
                  "resolvedBy": note.resolver and super(FakeGitHub, self).user_json(note.resolver),
                  "comments": {"nodes": [{"fullDatabaseId": str(note.id)}]}}
                 for note in notes[start:end]]
        threads = {"nodes": nodes,
                   "pageInfo": {"hasNextPage": end < len(notes), "endCursor": str(end)}}
        return {"data": {"repository": {"pullRequest": {"reviewThreads": threads}}}}

    def resolve_thread(self, grant, thread, resolved):
        note = next((note for repo in self.repos.values() for pull in repo.pulls
                     for note in pull.notes if f"PRRT_{note.id}" == thread), None)
        if not note:
            graphql_error("NOT_FOUND", "Could not resolve to a node")
        if not self.allows(grant, note.pull.repo, "contents", "write"):
            graphql_error("FORBIDDEN", "Resource not accessible by integration")
        note.resolver = self.bot if resolved else None
        if resolved:
            self.announce(note.pull, "resolved", self.bot, note)
        return {"data": {"resolveReviewThread": {"thread": {"id": thread}}}}

    # Checks

    def check_status(self, status):
        super().check_status(status)
        description = status.get("description", "")
        if len(description) > 140 or any(ord(character) > 0xFFFF for character in description):
            unprocessable("description is too long, or holds 4-byte Unicode")

    @route("GET", REPO + r"/commits/(?P<sha>\w+)/check-runs", "get_check")
    def list_check_runs(self, request):
        runs = [run for run in self.repo_for(request, "checks", "read").statuses
                if run["sha"] == request.args["sha"]
                and run.get("name") == request.query["check_name"]]
        return {"total_count": len(runs[-1:]), "check_runs": runs[-1:]}

    @staticmethod
    def check_run_fields(fields):
        conclusion, output = fields.get("conclusion"), fields.get("output")
        if conclusion not in (None, *CONCLUSIONS):
            unprocessable("conclusion is not a member of the list")
        if fields.get("status") == "completed" and not conclusion:
            unprocessable("a completed run needs a conclusion")
        if output and not {"title", "summary"} <= set(output):
            unprocessable("output needs a title and a summary")
        if output and len(output["summary"].encode()) > 65535:
            unprocessable("summary exceeds a maximum bytesize of 65535")
        return {**fields, "status": "completed"} if conclusion else fields

    @route("POST", REPO + "/check-runs", "set_check")
    def create_check_run(self, request):
        repo, fields = self.repo_for(request, "checks", "write"), request.json
        if not fields.get("name") or not repo.has_commit(fields.get("head_sha")):
            unprocessable("No commit found for SHA")
        repo.statuses.append({"id": next(self.ids), "sha": fields["head_sha"], "status": "queued",
                              "app": {"id": APP_ID}, **self.check_run_fields(fields)})
        return Reply(201, repo.statuses[-1])

    @route("PATCH", REPO + r"/check-runs/(?P<id>\d+)", "set_check")
    def update_check_run(self, request):
        runs = self.repo_for(request, "checks", "write").statuses
        run = next((r for r in runs if r.get("id") == int(request.args["id"])), None)
        if not run:
            refuse(404, "Not Found")
        run.update(self.check_run_fields(request.json))
        if run.get("conclusion"):
            run["status"] = "completed"  # it cannot be reopened
        return run

    @staticmethod
    def runs_of(repo, commit, name):
        return [run for run in repo.statuses if (run["sha"], run.get("name")) == (commit, name)]

    def passes(self, repo, commit, name):
        """A check run and a status of one name must both pass. Only the App makes runs."""
        results = [run.get("conclusion") for run in self.runs_of(repo, commit, name)[-1:]]
        status = self.latest_statuses(repo, commit).get(name)
        if status and not (self.ties_checks and name.startswith(CHECK)):
            results.append(status["state"])
        return bool(results) and set(results) <= {"success", "neutral", "skipped"}

    def allows_merge(self, pull):
        """Each layer of a stack is held to the trunk's rules, and takes those below it along."""
        return (all(self.passes(pull.repo, pull.head, name)
                    for name in pull.repo.rules.get(pull.trunk, []))
                and (not pull.below or pull.below.may_merge()))

    def required_json(self, names, key):
        return [{"context": name, key: APP_ID if self.ties_checks else None} for name in names]

    @route("GET", REPO + "/branches/(?P<branch>.+)", "get_rules")
    def get_branch(self, request):
        _, names = self.branch_for(request)
        names = [] if self.has_rulesets else names or []
        return {"protected": bool(names), "protection": {"required_status_checks": {
            "enforcement_level": "non_admins" if names else "off", "contexts": names,
            "checks": self.required_json(names, "app_id")}}}

    @route("GET", REPO + "/rules/branches/(?P<branch>.+)", "get_rules")
    def list_rules(self, request):
        names = self.repo_for(request, "metadata", "read").rules.get(request.args["branch"])
        if not self.has_rulesets:
            refuse(403, "Upgrade to GitHub Pro or make this repository public")
        required = {"required_status_checks": self.required_json(names or [], "integration_id")}
        return [{"type": "deletion"}] + [
            {"type": "required_status_checks", "parameters": required}] * bool(names)

    def check_on(self, repo, commit, name):
        if not self.app:
            return super().check_on(repo, commit, name)
        runs = self.runs_of(repo, commit, name)
        if not runs:
            return None
        output = runs[-1].get("output", {})
        return Check(runs[-1].get("conclusion") or "pending", output.get("title", ""),
                     output.get("summary", ""))

    # Webhooks

    def hook_headers(self, event, body):
        return {"Content-Type": "application/json", "X-GitHub-Event": event,
                "X-GitHub-Delivery": str(uuid.uuid4()),
                "X-Hub-Signature-256": "sha256=" + sign(self.webhook_secret, body)}

    def envelope(self, pull, user, action, **more):
        installation = {"installation": {"id": self.installation}} if self.app else {}
        return super().envelope(pull, user, action, **installation, **more)

    def announce_pull(self, event, pull, user, action, **more):
        payload = self.envelope(pull, user, action, pull_request=self.pull_json(pull), **more)
        self.emit(event, payload, echo=user == self.bot)

    def announce_inline(self, note, action="created"):
        self.announce_pull("pull_request_review_comment", note.pull, note.author, action,
                           comment=self.note_json(note))

    def announce(self, pull, what, user, detail=None):
        if what == "commented":
            self.announce_comment(detail)
        elif what == "replied":
            self.announce_inline(detail)
        elif what == "resolved":
            self.announce_pull("pull_request_review_thread", pull, user, what,
                               thread={"comments": [self.note_json(detail)]})
        elif what in ("approved", "rejected"):
            state = "approved" if what == "approved" else "changes_requested"
            self.announce_pull("pull_request_review", pull, user, "submitted",
                               review={"state": state, "commit_id": pull.head})
        elif what == "reviewed":
            self.announce_pull("pull_request_review", pull, user, "submitted", review={
                "id": detail["id"], "state": "commented", "body": detail["body"]})
        elif what == "rerun":
            commit = detail or pull.head
            run = self.runs_of(pull.repo, commit, CHECK)[-1]
            pulls = [] if pull.fork else [{"number": pull.number}]
            self.emit("check_run", self.envelope(pull, user, "rerequested",
                                                 check_run={**run, "head_sha": commit,
                                                            "pull_requests": pulls}))
        elif what == "enqueued":
            self.emit("merge_group", self.envelope(pull, user, "checks_requested", merge_group={
                "head_sha": pull.repo.branches[detail], "head_ref": f"refs/heads/{detail}",
                "base_sha": pull.repo.branches[pull.target],
                "base_ref": f"refs/heads/{pull.target}"}))
        else:
            action, more = {
                "pushed": ("synchronize", {"before": detail, "after": pull.head}),
                "retargeted": ("edited", {"changes": {"base": {"ref": {"from": detail}}}}),
                "ready": ("ready_for_review", {}),
                "drafted": ("converted_to_draft", {}),
                "assigned": ("review_requested", {}),
                "merged": ("closed", {}),
            }.get(what, (what, {}))
            self.announce_pull("pull_request", pull, user, action, number=pull.number, **more)
