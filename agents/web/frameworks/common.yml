# What projects in any language call these things.
sign_in_guards: [auth, "auth:*", "*authenticat*", "*auth", authn, "auth*middleware", "auth*guard", "auth*required",
  "auth*check", "auth*filter", "login*required*", "*require*login*", "*require*user", "*check*login", "*logged_in*",
  "*signed_in*", "*req*sign_in", "*jwt*required", "*jwt*guard", "*check*jwt", "*verify*jwt", "jwt*middleware",
  "*token*required", verify_token, "*require*token", "*require*api_key", "api_key*required", protect, protected,
  "*current*user", "*require*session", is_anonymous]
role_guards: ["*authoriz*", "*authoris*", authz, "*permission*", "*admin*", "*role", "*roles", "*role*required",
  "*roles*allowed", "*roles*guard", "*staff*", "*superuser*", "*moderator*", "*owner*", "can:*", "role:*", secured,
  "*policy", "*policies*", restrict_to, "*require*scope*", "*check*access*", "*require*access*"]
csrf_guards: ["*check*csrf*", "*verify*csrf*", "*valid*csrf*", "*csrf*valid*", "*csrf*check*", "*csrf*protect*",
  "*require*csrf*", "apply*csrf*", "*csrf*guard", "*csrf*middleware*", "*csrf*ok", csrf, csurf, csrfer, "*check*xsrf*", "*check*anti*forgery*",
  check_token, check_form_token, "check*form*security*token*", csrf.protect, csrf.init_app]
csrf_exemptions: [csrf_exempt, csrf.exempt, "skip*csrf*", "disable*csrf*", "no_csrf*"]
not_guards: ["*optional_auth*", "*auth_optional*", "*rate_limit*", "*limiter", "*throttle*", "*cache*", "*logger",
  "*cors*", "*serializer*", "*schema", "*validator", "*layout*", "*breadcrumb*", "*_policy_header*",
  "*security_policy*", "*referrer_policy", "*_router", "*_routes", "*not*authenticated*", "*unauthenticated*",
  "*if*authenticated", "*if*logged_in", "*sign_out", "*no_auth*"]
open_marks: [public, is_public, "allow_any*", permit_all, "permit_all*", login_not_required, "skip_auth*", public_endpoint,
  public_page, public_route, no_login_required, anonymous_allowed, allow_unauthenticated_access]

checks: [authorize, authorize_resource, "authorize_*access", authorise, "check*permission*", "check*access", "check*access_*", "check_can*",
  "check*owner*", "check*admin*", "check*role*", "check_auth", "check_authoriz*", "check*authorization", check_login, "check*privilege*",
  "has*perm", "has*perms", "has*permission*", "has*role*", "has*access*", "has*privilege*", "has*authority",
  "is*admin", "is*administrator", is_staff, is_superuser, "is*owner", "is_owned*", is_authenticated, is_anonymous, "is*authorized*",
  "is*logged_in", logged_in, "*signed_in", is_granted, can, cannot, "can_access*", "can_edit*", "can_delete*",
  "can_manage*", "can_view*", "can_update*", "can_modify*", "user_can*", "require*permission*", "require*role*",
  "require*admin*", require_login, require_auth, require_authentication, require_user, "require*owner*",
  "require*access", "ensure*permission*", "ensure*owner*", "ensure*admin*", "ensure*access*", "ensure_can*",
  ensure_authenticated, ensure_logged_in, "assert*permission*", "assert*access*", "assert*owner*", "assert*admin*",
  "assert_can*", "verify*permission*", "verify*owner*", "verify*access", "validate*permission*", "validate*owner*"]
denials: ["*forbidden*", "*unauthorized*", "*unauthorised*", "*permission_denied*", "*access_denied*", "*not_authorized*",
  deny_access, "*no_permission*", "render_403", "*not_allowed_exception"]
exits: [abort, abort_if, abort_unless, halt, die, exit, raise, fail, head, "redirect*", "*not_found"]
current_user: ["*current_user", "current_user_id", "get_current_user*", "*logged_in_user*", "*login_user", "*authenticated_user",
  req.user, request.user, g.user, ctx.user, c.user, state.user, locals.user, current.user, session.user, session.user_id,
  session.uid, req.user_id, request.user_id, req.auth, auth.id, auth.user, principal, authentication.get_name,
  user_session.get_id, get_jwt_identity, get_user_id, "current_account"]
owners: [owner, owner_id, user_id, author_id, tenant_id, account_id, org_id, organization_id, "current_*", repository.id,
  repo.id, project.id, team.id, org.id, user.id]

public_routes: [login, logout, log_in, log_out, signin, signout, sign_in, sign_out, signup, sign_up, register, registration,
  registrations, sessions, auth, authenticate, oauth, oidc, saml, sso, callback, token, refresh, forgot, reset_password,
  password_reset, passwords, confirm, verify, activate, unsubscribe, health, healthz, healthcheck, ping, ready, readyz,
  readiness, livez, liveness, webhook, webhooks, hook, hooks, public, unique, exists]
open_pages: [status, live, version, metrics, static, assets, favicon, robots, sitemap, manifest, well_known, opensearch, rss,
  atom, about, contact, terms, privacy, help, docs, swagger, openapi, captcha, home, landing, pricing, faq, not_found, error,
  share, shared, invite, invitation]
private_routes: [admin, users, members, accounts, customers, orders, invoices, payments, billing, messages, inbox, export,
  backup, backups, settings, config, secrets, keys, audit, logs, internal, dashboard, reports, employees,
  baskets, carts, wallets, transactions, payslips, patients, salaries, statements, receipts]
changing_routes: [create, new, add, store, save, edit, update, change, set, delete, destroy, remove, upload, import, restore,
  enable, disable, approve, transfer, promote]

lookups: [get, "get_or_404", "get_object_or_404", "first_or_404", "find", "find_by*", "find_one*", "find_or_fail", find_unique,
  find_first, find_all, find_many, first, first_or_fail, all, filter, filter_by, where, query, execute, exec, fetchone, fetchall,
  "get*by*id", "find*by*id", "load*by*id", "delete*by*id", "remove*by*id", query_row, delete_one, destroy, order_by, paginate]
mass_writes: [create, update, insert, insert_one, update_one, "find*and_update", update_attributes, assign_attributes, build,
  upsert, object.assign, force_fill, force_create]
account_models: ["*user", "*users", "*account", "*accounts", member, customer, profile, employee]
privileged_fields: [admin, is_admin, role, roles, is_staff, is_superuser, permissions, balance, credits, verified, is_verified]
