# Rails, Devise, Pundit, CanCanCan and Sinatra.
language: ruby
route_calls: [get, post, put, patch, delete]
controllers: ["*controller"]
not_actions: [initialize]
filters: [before_action, prepend_before_action, before_filter]
filter_skips: [skip_before_action, skip_before_filter]
checks: [load_and_authorize_resource, authenticate_user, policy_scope, http_basic_authenticate_with]
csrf_guards: [protect_from_forgery, verify_authenticity_token]
csrf_exemptions: [skip_forgery_protection]
owners: [policy_scope, accessible_by]
whole_requests: [to_unsafe_h, to_unsafe_hash]
