# Spring, JAX-RS, servlets and Shiro.
language: java
route_decorators: [request_mapping, get_mapping, post_mapping, put_mapping, patch_mapping, delete_mapping, get, post, put,
  patch, delete, path]
checks: [authenticated]
sign_in_guards: [requires_user]
csrf_exemptions: [csrf.disable]
current_user: [get_principal, get_user_principal, get_remote_user, user_details]
mass_writes: ["*repository.save", "*repo.save", users.save]
