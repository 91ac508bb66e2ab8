# net/http, chi, gorilla/mux, Gin, Echo, Fiber and Macaron.
language: go
route_calls: [get, post, put, patch, delete, any, handle, handle_func]
middleware_calls: [use]
request_parameters: [response_writer, gin.context, echo.context, fiber.ctx, context.api_context]
not_actions: [serve_http]
guard_lists: [with]
open_marks: [ign_sign_in]
role_guards: ["req*writer", "req*reader"]
sign_in_guards: [req_token, req_basic_auth]
