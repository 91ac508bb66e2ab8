# Laravel, Symfony, Slim and WordPress.
language: php
route_decorators: [route]
route_calls: [get, post, put, patch, delete, any, resource, api_resource]
controllers: ["*controller"]
not_actions: [middleware, first_action, init]
hooks: [__construct, first_action, before_action, before_filter]
filters: [middleware]
guard_lists: [middleware, add]
role_guards: [is_granted, security]
checks: [deny_access_unless_granted, current_user_can, gate.allows, gate.denies, auth.check]
csrf_guards: [check_admin_referer, check_ajax_referer, wp_verify_nonce]
current_user: [this.get_user]
