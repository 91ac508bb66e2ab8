# Express, Koa, Fastify, Hono and Nest.
language: javascript
route_decorators: [get, post, put, patch, delete, all]
route_calls: [get, post, put, patch, delete, all, route]
middleware_calls: [use, add_hook]
request_parameters: [req, request, ctx]
guard_lists: [use_guards]
whole_requests: [req.body, request.body, req.query]
