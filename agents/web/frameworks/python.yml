# Flask, Quart, FastAPI, Bottle, Django and its REST framework.
language: python
route_decorators: [route, "*.get", "*.post", "*.put", "*.patch", "*.delete", api_route, api_view, action]
# These take the function as it is at that point, so a guard above them never runs.
wrapping_decorators: [route, "*.get", "*.post", "*.put", "*.patch", "*.delete", api_route]
route_calls: [path, re_path, add_url_rule]
request_parameters: [request]
controllers: ["*view", "*view_set", resource, request_handler]
not_actions: ["get_*set", get_object, "get_context*", "get_serializer*", "get_form*", "get_success_url", get_permissions,
  "perform_*", "form_valid", "form_invalid", dispatch, setup, initial, prepare, test_func, "get_template*", get_initial]
hooks: [before_request, before_app_request, dispatch, prepare]
guard_lists: [depends, security, method_decorator, permission_classes, decorators, method_decorators]
role_guards: [user_passes_test, user_passes_test_mixin]
not_guards: [mock.patch, admin.register, admin.action, admin.display, model_admin, "*authentication_classes"]
csrf_guards: ["*.csrf_view_middleware"]
lookups: [select_related, prefetch_related, select_for_update]
whole_requests: [request.json, request.get_json, request.form, request.data, request.body, request.post, form.to_dict, post.dict]
