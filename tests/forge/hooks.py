"""Registering webhooks, which all forges offer in much the same shape."""

from .server import Reply, refuse, route

HOOKS = r"/api/v[134]/(?P<holder>orgs/[^/]+|repos/[^/]+/[^/]+|groups/[^/]+|projects/[^/]+)/hooks"


class Hooks:
    """`hooks` holds them, each with its "holder", such as "orgs/acme". Only owners may ask."""

    owner_token = "owner-token-3d9a41c7"

    def holder_for(self, request):
        if (request.credential("Bearer") or request.credential("token")) != self.owner_token:
            self.require_token(request)
            refuse(403, "Only an owner may manage webhooks")
        kind, name = request.args["holder"].split("/", 1)
        return f"{kind}/{self.find_holder(kind, name) or refuse(404, 'Not Found')}"

    def find_holder(self, kind, name):
        names = self.repos if kind == "repos" else {name.split("/")[0] for name in self.repos}
        return name in names and name

    def hook_for(self, request):
        holder, number = self.holder_for(request), int(request.args["id"])
        return next(hook for hook in self.hooks if (hook["holder"], hook["id"]) == (holder, number))

    @route("GET", HOOKS, "hooks")
    def list_hooks(self, request):
        holder = self.holder_for(request)
        return self.paged(request, [hook for hook in self.hooks if hook["holder"] == holder])

    @route("POST", HOOKS, "hooks")
    def create_hook(self, request):
        holder = self.holder_for(request)
        self.hooks.append({**request.json, "holder": holder, "id": next(self.ids)})
        return Reply(201, self.hooks[-1])

    @route("PATCH", HOOKS + r"/(?P<id>\d+)", "hooks")
    @route("PUT", HOOKS + r"/(?P<id>\d+)", "hooks")
    def edit_hook(self, request):
        hook = self.hook_for(request)
        hook.update(request.json)
        return hook

    @route("DELETE", HOOKS + r"/(?P<id>\d+)", "hooks")
    def delete_hook(self, request):
        self.hooks.remove(self.hook_for(request))
        return Reply(204)
