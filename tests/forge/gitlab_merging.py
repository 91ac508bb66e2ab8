"""How GitLab decides a merge: pipelines, which statuses join as jobs, and approval rules."""

from dataclasses import dataclass, field

from .driver import Check
from .fake import FakeRepo
from .server import Reply, refuse, route

API = "/api/v4"
PROJECT = API + "/projects/(?P<project>[^/]+)"
REQUEST = PROJECT + r"/merge_requests/(?P<number>\d+)"
STATES = {"pending": "pending", "running": "pending", "success": "success", "failed": "failure",
          "canceled": "failure"}
UNFINISHED = ("pending", "running")


@dataclass(eq=False)
class Pipeline:
    id: int
    project_id: int
    ref: str
    sha: str
    pull: object = None  # whose own it is; None for a branch's
    source_sha: str = None  # the head, where `sha` is a merged result
    jobs: dict = field(default_factory=dict)  # the current one of each name: its status and more
    without_jobs: str = "failed"  # as after invalid YAML; "skipped" after [skip ci]

    @property
    def status(self):
        states = {job["status"] for job in self.jobs.values()}
        if not states:
            return self.without_jobs
        if states & set(UNFINISHED):
            return "running"
        return next((state for state in ("failed", "canceled", "success") if state in states),
                    "skipped")


class Project(FakeRepo):
    def __init__(self, forge, name):
        super().__init__(forge, name)
        self.pipelines = []
        self.runs = "merge_request"  # on each push; or "branch", "merged_result" or None
        self.jobs = {"tests": "success"}  # of each new pipeline
        self.ci_file = ""
        self.pipelines_must_succeed = False
        self.protected = set()  # branches that a Developer may not push to
        self.approval_rules = []
        self.committers = {}  # by commit: whose email address it claims
        self.approval_settings = {"reset_approvals_on_push": True,
                                  "disable_overriding_approvers_per_merge_request": True}

    def require_gate(self, branch="main"):
        self.require_approvals([self.forge.bot], branch=branch)

    def require_approvals(self, users=None, count=1, branch=None):
        """With no `users`, anyone's count."""
        assert self.forge.tier == "premium"
        self.approval_rules.append({"users": users, "count": count, "branch": branch})

    def require_checks(self, branch, names):
        """GitLab can only require the whole pipeline, on every branch."""
        self.pipelines_must_succeed = True

    def report(self, commit, state="success", name="tests"):
        with self.forge.lock:
            pipeline = [p for p in self.pipelines if commit in (p.sha, p.source_sha)][-1]
            pipeline.jobs[name] = {"status": state}

    def run_pipeline(self, pull, **more):
        """As a push or the button does. A fork's runs in the fork."""
        with self.forge.lock:
            kind = "merge" if self.runs == "merged_result" else "head"
            pipeline = Pipeline(
                next(self.forge.ids), self.forge.source_id(pull), pull.branch, pull.head,
                **{"jobs": {name: {"status": state} for name, state in self.jobs.items()}} | more)
            if self.runs != "branch":
                pipeline.ref, pipeline.pull = f"refs/merge-requests/{pull.number}/{kind}", pull
            if self.runs == "merged_result":
                pipeline.sha, pipeline.source_sha = pull.head[::-1], pull.head
            self.pipelines.append(pipeline)
            return pipeline

    def head_pipeline(self, pull):
        of_branch = (self.forge.source_id(pull), pull.branch)
        return max((p for p in self.pipelines if pull.head in (p.sha, p.source_sha)
                    and (p.pull is pull or (p.project_id, p.ref) == of_branch)),
                   key=lambda p: (p.pull is pull, p.id), default=None)


class Merging:
    """Needs `tier`: "ce", "free" (gitlab.com's, or unlicensed) or "premium"."""

    def make_repo(self, name):
        return Project(self, name)

    def take_push(self, pull):
        self.take_retarget(pull)
        if pull.repo.runs:
            pull.repo.run_pipeline(pull)

    def take_retarget(self, pull):
        if self.tier == "premium" and pull.repo.approval_settings["reset_approvals_on_push"]:
            pull.approvers.clear()

    def take_decision(self, pull, user, approves):
        (pull.approvers.add if approves else pull.approvers.discard)(user)
        pull.add_note("approved this merge request" if approves else "requested changes", user,
                      system=True)

    @staticmethod
    def rules_of(pull):
        """Each, with who may approve in it and the approvals that count in it."""
        barred = {pull.author}
        if pull.repo.approval_settings.get("merge_requests_disable_committers_approval"):
            barred.add(pull.repo.committers.get(pull.head))
        return [(rule | {"eligible": set(rule["users"] or []) - barred},
                 pull.approvers & set(rule["users"] or pull.approvers) - barred)
                for rule in pull.repo.approval_rules if rule["branch"] in (None, pull.target)]

    def allows_merge(self, pull):
        pipeline = pull.repo.head_pipeline(pull)
        if pull.repo.pipelines_must_succeed and not (pipeline and pipeline.status == "success"):
            return False
        # A rule that its approvers cannot meet is "auto approved".
        return all(len(given) >= rule["count"]
                   or (rule["users"] and len(rule["eligible"]) < rule["count"])
                   for rule, given in self.rules_of(pull))

    # Approvals

    def require_premium(self):
        if self.tier != "premium":
            refuse(404 if self.tier == "ce" else 403, "Not available")

    def rule_json(self, rule):
        users = rule["users"] or []
        return {"rule_type": "regular" if rule["users"] else "any_approver",
                "approvals_required": rule["count"], "users": list(map(self.user_json, users)),
                "eligible_approvers": list(map(self.user_json, rule.get("eligible", users))),
                "protected_branches": [{"name": rule["branch"]}] * bool(rule["branch"])}

    @route("GET", PROJECT + "/approval_rules", "get_rules")
    def list_approval_rules(self, request):
        self.require_premium()
        return [self.rule_json(rule) for rule in self.repo_for(request).approval_rules]

    @route("GET", PROJECT + "/approvals", "get_rules")
    def get_approval_settings(self, request):
        self.require_premium()
        return self.repo_for(request).approval_settings

    @route("GET", REQUEST + "/approval_state", "get_rules")
    def get_approval_state(self, request):
        self.require_premium()
        return {"rules": [self.rule_json(rule) | {"approved_by": list(map(self.user_json, given))}
                          for rule, given in self.rules_of(self.pull_for(request))]}

    @route("POST", REQUEST + "/approve", "set_check")
    def approve(self, request):
        pull = self.pull_for(request)
        if request.json.get("sha", pull.head) != pull.head:
            refuse(409, "SHA does not match HEAD of source branch")
        if self.bot in pull.approvers or pull.state != "open":
            refuse(401, "401 Unauthorized")
        self.take_decision(pull, self.bot, True)
        self.announce(pull, "approved", self.bot)
        return Reply(201, {})

    @route("POST", REQUEST + "/unapprove", "set_check")
    def unapprove(self, request):
        pull = self.pull_for(request)
        if self.bot not in pull.approvers:
            refuse(404, "404 Not found")
        self.withdraw(pull, self.bot)
        return Reply(201, {})

    def withdraw(self, pull, user):
        pull.approvers.remove(user)
        pull.add_note("unapproved this merge request", user, system=True)
        self.announce(pull, "unapproved", user)

    # Pipelines

    @staticmethod
    def pipeline_json(pipeline):
        return pipeline and {"id": pipeline.id, "project_id": pipeline.project_id,
                             "sha": pipeline.sha, "ref": pipeline.ref, "status": pipeline.status}

    @staticmethod
    def pipelines_at(repo, commit):
        return [p for p in repo.pipelines if (p.project_id, p.sha) == (repo.id, commit)]

    @route("GET", PROJECT + "/ci/lint", "get_rules")
    def lint(self, request):
        return {"valid": True, "merged_yaml": self.repo_for(request).ci_file}

    @route("GET", PROJECT + r"/repository/commits/(?P<sha>\w+)/statuses", "get_check")
    def list_statuses(self, request):
        return self.paged(request, [
            {"name": name, "status": job["status"], "ref": pipeline.ref, "pipeline_id": pipeline.id}
            for pipeline in self.pipelines_at(self.repo_for(request), request.args["sha"])
            for name, job in pipeline.jobs.items()])

    def pipeline_for(self, repo, commit, status):
        """The newest that matches, or a new one."""
        found = [p for p in self.pipelines_at(repo, commit)
                 if status.get("ref", p.ref) == p.ref and status.get("pipeline_id", p.id) == p.id]
        if found:
            return found[-1]
        if "pipeline_id" in status:
            refuse(404, "404 Pipeline for pipeline_id, sha and ref Not Found")
        branches = [name for name, tip in repo.branches.items() if tip == commit]
        ref = status.get("ref") or next(iter(branches), None)
        repo.pipelines.append(Pipeline(next(self.ids), repo.id,
                                       ref or refuse(404, "404 References Not Found"), commit))
        return repo.pipelines[-1]

    @route("POST", PROJECT + r"/statuses/(?P<sha>\w+)", "set_check")
    def set_status(self, request):
        repo, status, sha = self.repo_for(request), request.json, request.args["sha"]
        if status.get("state") not in STATES or len(status.get("description", "")) > 255:
            raise Reply(400, {"error": "state or description does not have a valid value"})
        if not repo.has_commit(sha):
            refuse(404, "404 Commit Not Found")
        pipeline = self.pipeline_for(repo, sha, status)
        if pipeline.ref in repo.protected:
            refuse(403, "403 Forbidden")
        before = pipeline.jobs.get(status["name"], {}).get("status")
        if (before, status["state"]) in [("pending", "pending"), ("running", "pending"),
                                         ("running", "running")]:
            verb = "run" if status["state"] == "running" else "enqueue"
            refuse(400, f"Cannot transition status via :{verb} from :{before}")
        pipeline.jobs[status["name"]] = {**status, "status": status["state"]}
        repo.statuses.append({**status, "sha": sha})
        return Reply(201, status)

    def check_on(self, repo, commit, name):
        jobs = [p.jobs[name] for p in self.pipelines_at(repo, commit) if name in p.jobs]
        return Check(STATES[jobs[-1]["status"]], jobs[-1].get("description", "")) if jobs else None
