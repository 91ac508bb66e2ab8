"""A fake of Gitea 1.25. The tests that also run on the real one keep it honest."""

import fnmatch
import secrets
import uuid

from .dialect import API, ISSUE, PULL, REPO, Dialect
from .fake import iso, sign
from .server import Reply, refuse, route

REVIEW = PULL + r"/reviews/(?P<id>\d+)"
REPLY_MARK = "<!-- reply -->"


def review_operation(_, request):
    return "reply" if REPLY_MARK in str(request.json) else "post_review"


class FakeGitea(Dialect):
    kind = "gitea"
    pull_page = "pulls"
    largest_page, page_parameter = 50, "limit"
    status_states = {"pending": "pending", "success": "success", "failure": "failure",
                     "error": "failure", "warning": "neutral"}

    def __init__(self, folder, version="1.25.5", **options):
        self.version = version
        self.token = secrets.token_hex(20)
        self.can_resolve = False  # as later releases can
        self.teams = {"Owners": "owner"}  # with access to every repository; None for a person's
        super().__init__(folder, **options)
        self.access[self.bot] = "admin"

    def require_token(self, request):
        if self.is_public_read(request):
            return
        if (request.credential("token") or request.credential("Bearer")) not in (
                self.token, self.owner_token):
            refuse(401, "invalid username, password or token")

    def repo_for(self, request, permission, level):
        self.require_token(request)
        return self.repos.get(request.args["repo"]) or refuse(404, "The target couldn't be found.")

    def paged(self, request, items):
        return Reply(200, self.page(request, items)[0], {"X-Total-Count": len(items)})

    def sorts_by_update(self, query):
        return query.get("sort") == "recentupdate"

    def text_of(self, fields):
        return fields.get("body") or refuse(422, "[Body]: Required")

    def pull_json(self, pull):
        fields = super().pull_json(pull)
        fields["base"]["sha"] = pull.repo.branches[pull.target]
        return {**fields, "title": "WIP: " * pull.draft + pull.title,
                "merge_base": pull.heads[pull.head][0]}

    def allows_merge(self, pull):
        patterns = pull.repo.rules.get(pull.target)
        if patterns is None:
            return True
        release = tuple(map(int, self.version.split(".")))
        passing = ["success"] + ["warning"] * (release[:2] == (1, 25))
        states = {name: status["state"]
                  for name, status in self.latest_statuses(pull.repo, pull.head).items()}
        matched = [fnmatch.filter(states, pattern) for pattern in patterns or ["*"]]
        if release < (1, 21, 6):
            matched = [names for names in matched if names] or [list(states)]
        return all(names and all(states[name] in passing for name in names) for names in matched)

    @route("GET", API + "/version", "version")
    def get_version(self, request):
        return {"version": self.version}

    @route("GET", REPO + "/branches/(?P<branch>.+)", "get_rules")
    def get_branch(self, request):
        _, patterns = self.branch_for(request)
        return {"protected": patterns is not None, "enable_status_check": patterns is not None,
                "status_check_contexts": patterns or []}

    @route("GET", REPO + r"/commits/(?P<sha>\w+)/status", "get_check")
    def get_combined_status(self, request):
        latest = self.latest_statuses(self.repo_for(request, None, None), request.args["sha"])
        return {"statuses": [{"context": name, "status": status["state"]}
                             for name, status in latest.items()] or None}

    @route("GET", API + "/user", "user")
    def get_self(self, request):
        self.require_token(request)
        return self.user_json(self.bot)

    @route("GET", API + "/user/repos", "list_repos")
    def list_repos(self, request):
        self.require_token(request)
        return self.paged(request, [self.repo_json(repo) for repo in self.repos.values()])

    @route("GET", REPO + "/collaborators/(?P<login>[^/]+)/permission", "access")
    def get_permission(self, request):
        self.repo_for(request, None, None)
        login = request.args["login"]
        if self.access[self.bot] != "admin" and login != self.bot:
            refuse(403, "Only admins can query all permissions")
        if login not in self.user_ids:
            refuse(404, "user does not exist")
        return {"permission": self.access.get(login, "none"), "user": self.user_json(login)}

    @route("GET", REPO + "/assignees", "access")
    def list_assignees(self, request):
        self.repo_for(request, None, None)
        readers_too = "read" in (self.teams or {}).values()
        return [self.user_json(login) for login, level in self.access.items()
                if level != "read" or readers_too]

    @route("GET", REPO + "/teams", "access")
    def list_teams(self, request):
        self.repo_for(request, None, None)
        if self.teams is None:
            refuse(405, "repo is not owned by an organization")
        return [{"name": name, "units_map": {"repo.code": level}}
                for name, level in self.teams.items()]

    @route("GET", ISSUE + "/comments", "list_comments")
    def list_comments(self, request):
        notes = [self.note_json(note) for note in self.pull_for(request).notes if not note.path]
        return Reply(200, notes, {"X-Total-Count": len(notes)})  # this route has no pages

    def issue_note(self, request):
        return self.own_note(request, inline=None)

    def find_review(self, pull, request):
        found = [r for r in pull.review_records if r["id"] == int(request.args["id"])]
        return found[0] if found else refuse(404, "The target couldn't be found.")

    @route("GET", PULL + "/reviews", "list_threads")
    def list_reviews(self, request):
        pull = self.pull_for(request)
        reply = self.paged(request, pull.review_records)
        # Others' pending reviews are counted, and then hidden.
        reply.body = [{"id": review["id"], "user": self.user_json(review["author"]),
                       "state": "PENDING" if review.get("pending") else {
                           True: "APPROVED", False: "REQUEST_CHANGES", None: "COMMENT",
                       }[review.get("approves")],
                       "commit_id": review.get("commit", ""),
                       "submitted_at": iso(review.get("created", 0)),
                       "comments_count": sum(note.review == review["id"] for note in pull.notes)}
                      for review in reply.body
                      if not review.get("pending") or review["author"] == self.bot]
        return reply

    @route("GET", REVIEW + "/comments", "list_threads")
    def list_review_comments(self, request):
        pull = self.pull_for(request)
        review = self.find_review(pull, request)
        return [{**self.note_json(note), "path": note.path, "position": note.line,
                 "original_position": 0, "pull_request_review_id": note.review,
                 "resolver": note.resolver and self.user_json(note.resolver)}
                for note in reversed(pull.notes) if note.review == review["id"]]

    @route("DELETE", REVIEW, "delete")
    def delete_review(self, request):
        pull = self.pull_for(request, "write")
        review = self.find_review(pull, request)
        pull.review_records.remove(review)
        pull.notes[:] = [note for note in pull.notes if note.review != review["id"]]
        return Reply(204)

    @route("POST", PULL + "/reviews", review_operation)
    def post_review(self, request):
        """Lines are not checked, and comments join any review that is pending."""
        pull, fields = self.pull_for(request, "write"), request.json
        if not fields.get("body", "").strip() and not fields.get("comments"):
            refuse(422, "review event COMMENT requires a body or a comment")
        review = next((r for r in pull.review_records
                       if r.get("pending") and r["author"] == self.bot), None)
        review = review or pull.add_review("", self.bot, pending=True)
        for comment in fields.get("comments", []):
            place = comment["path"], comment["new_position"]
            first = next((note for note in pull.notes if (note.path, note.line) == place), None)
            pull.add_note(comment["body"], self.bot, path=place[0], line=place[1], pending=True,
                          review=review["id"],
                          parent=first if REPLY_MARK in comment["body"] else None,
                          position={key: comment[key] for key in comment if key != "body"})
        if fields.get("event") in ("COMMENT", "APPROVED", "REQUEST_CHANGES"):
            review.update(body=fields.get("body", ""), pending=False, event=fields["event"])
            for note in pull.notes:
                note.pending &= note.review != review["id"]
            self.announce(pull, "reviewed", self.bot, review)
        return {"id": review["id"]}

    @route("POST", REPO + r"/pulls/comments/(?P<id>\d+)/(?P<verb>resolve|unresolve)", "resolve")
    def resolve(self, request):
        if not self.can_resolve:
            return Reply(405)
        note = self.find_note(self.repo_for(request, None, None), request, inline=True)
        note.resolver = self.bot if request.args["verb"] == "resolve" else None
        return Reply(204)

    def hook_headers(self, event, body):
        delivery, signature = str(uuid.uuid4()), sign(self.webhook_secret, body)
        return {"Content-Type": "application/json",
                "X-Gitea-Event": event, "X-Gitea-Delivery": delivery,
                "X-Gitea-Signature": signature,
                "X-GitHub-Event": event, "X-GitHub-Delivery": delivery,
                "X-Hub-Signature-256": "sha256=" + signature}

    def announce(self, pull, what, user, detail=None):
        if what == "commented":
            self.announce_comment(detail)
        elif what not in ("replied", "resolved"):  # Gitea is silent about these
            event, action, more = {
                "pushed": ("pull_request", "synchronized", {}),
                "retargeted": ("pull_request", "edited", {"changes": {"ref": {"from": detail}}}),
                "ready": ("pull_request", "edited",
                          {"changes": {"title": {"from": f"WIP: {pull.title}"}}}),
                "drafted": ("pull_request", "edited", {"changes": {"title": {"from": pull.title}}}),
                "assigned": ("pull_request", "review_requested", {}),
                "merged": ("pull_request", "closed", {}),
                "approved": ("pull_request_approved", "reviewed", {}),
                "rejected": ("pull_request_rejected", "reviewed", {}),
                "reviewed": ("pull_request_comment", "reviewed", {}),
            }.get(what, ("pull_request", what, {}))
            if what == "reviewed":
                more = {"review": {"type": "pull_request_review_comment",
                                   "content": detail["body"]}}
            payload = self.envelope(pull, user, action, number=pull.number,
                                    pull_request=self.pull_json(pull), **more)
            self.emit(event, payload, echo=user == self.bot)
