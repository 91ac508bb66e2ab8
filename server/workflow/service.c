#include "server/workflow/service.h"

#include <sys/eventfd.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "sandbox/broker/broker.h"
#include "server/store/location.h"
#include "server/store/registry_paths.h"
#include "server/store/transfer.h"
#include "server/workflow/metrics.h"
#include "server/workflow/task.h"
#include "server/workflow/workspace.h"
#include "vault/vault.h"

static _Thread_local struct secret_scope *open_scope;

void secret_scope_open(struct secret_scope *scope, int64_t review, const char *purpose)
{
	*scope = (struct secret_scope){.review = review, .purpose = purpose};
	open_scope = scope;
}

void secret_scope_close(struct secret_scope *scope)
{
	strings_release(&scope->seen);
	open_scope = NULL;
}

static int read_secret(void *context, const char *reference, char **out, struct error *err)
{
	const struct service *service = context;
	if (open_scope && !strings_contain(&open_scope->seen, reference)) {
		strings_add(&open_scope->seen, reference);
		service_record(
			service, open_scope->review, "secret.used",
			json_pack("{ss ss}", "secret", reference, "for", open_scope->purpose));
	}
	return vault_get(service->vault, reference, out, err);
}

/* A set-up whose requests cannot be counted is stopped. */
static void keep_charge(const struct task *task, const json_t *charge)
{
	auto_error struct error err = {0};
	if (STORE_WRITE(task->service->store, &err,
			registry_paths_charge(db, task->step.review, charge, &err)) >= 0)
		return;
	log_error("a request to a registry was not counted: %s", err.message);
	cancel_request(task->cancel);
}

static void on_sandbox_event(void *context, void *job, const char *kind, const json_t *detail)
{
	const struct service *service = context;
	struct task *task = job;
	/* Not for the audit record, from which nothing can be removed early. */
	if (text_equal(kind, "transcript")) {
		transcriber_add(task, detail);
		return;
	}
	if (text_equal(kind, BROKER_CHARGE_EVENT)) {
		keep_charge(task, detail);
		return;
	}
	json_t *data = detail ? json_deep_copy(detail) : json_object();
	if (task) {
		json_set_text(data, "agent", task->step.subject);
		json_set_int(data, "generation", task->step.generation);
	}
	metrics_count(service->metrics, METRIC_SANDBOX_EVENTS, kind);
	if (text_equal(kind, "egress") && !json_flag(detail, "allowed"))
		metrics_count(service->metrics, METRIC_EGRESS_DENIALS,
			      json_text_or(detail, "kind", "other"));
	service_record(service, task ? task->step.review : AUDIT_SERVICE_CHAIN, kind, data);
}

void service_record(const struct service *service, int64_t review, const char *type, json_t *data)
{
	auto_json json_t *owned = data;
	auto_error struct error err = {0};
	if (STORE_WRITE(service->store, &err,
			audit_append(db, review, type, json_incref(owned), &err)) < 0 &&
	    audit_backlog_add(service->audit_backlog, review, type, owned, &err) < 0)
		log_error("the audit event %s was not recorded: %s", type, err.message);
}

void service_wake(const struct service *service)
{
	eventfd_write(service->wake_fd, 1);
}

/* Made up once and kept, so that a restart finds its own leases and snapshots. */
static int choose_node_name(struct service *service, struct error *err)
{
	service->node = xstrdup(service->settings->node.name);
	if (service->node)
		return 0;
	auto_free char *path = xformat("%s/node-name", service->settings->data_dir);
	auto_buf struct buf kept = BUF_INIT(KIB);
	if (file_read(&kept, path, err) == 0) {
		service->node = xmemdup(buf_text(&kept), strcspn(buf_text(&kept), "\r\n"));
		return text_is_name(service->node)
			       ? 0
			       : error_set(err, ERR_INPUT, "%s holds no valid name", path);
	}
	if (err->kind != ERR_NOT_FOUND)
		return -1;
	error_clear(err);
	struct utsname host;
	auto_free char *suffix = random_hex(3);
	service->node = xformat(
		"%.40s-%s",
		uname(&host) == 0 && text_is_name(host.nodename) ? host.nodename : "node", suffix);
	return file_replace(path, service->node, strlen(service->node), 0600, err);
}

/* Starting afresh would forget every review, and leave no empty database to move them into. */
static int check_nothing_to_move(const struct service *service, struct error *err)
{
	auto_free char *file = store_default_file(service->settings);
	if (store_address(service->store)->dialect == DB_POSTGRES && access(file, F_OK) == 0)
		return error_set(err, ERR_CONFLICT,
				 "the settings name PostgreSQL, but %s still exists; run `bulkhead "
				 "database move`, or move that file away",
				 file);
	return 0;
}

static int open_store(struct service *service, struct error *err)
{
	auto_free char *backups = xformat("%s/backups", service->settings->data_dir);
	if (store_from_settings(&service->store, service->settings, service->vault, err) < 0 ||
	    check_nothing_to_move(service, err) < 0 ||
	    database_migrate(store_address(service->store), schema_migrations, backups, err) < 0)
		return -1;
	audit_set_node(service->node);
	service->audit_backlog = audit_backlog_open(service->settings);
	return audit_key_from_vault(&service->audit_key, service->vault, err);
}

static int open_sandboxes(struct service *service, struct error *err)
{
	const char *cache_dir = service->settings->cache_dir;
	sandbox_settings_load(&service->sandbox, service->settings, cache_dir);
	service->sandbox.options.yield_cpu = true;
	service->sandbox.options.launcher = service->host.launcher;
	service->sandbox.options.callbacks = (struct sandbox_callbacks){
		.context = service, .event = on_sandbox_event, .secret = read_secret};
	if (sandbox_settings_open(&service->host.sandboxes, &service->sandbox, service->settings,
				  err) < 0)
		return -1;
	return git_prune(cache_dir,
			 git_limits_from_settings(service->settings->limits.json).cache_bytes, 0,
			 NULL, err);
}

int service_open(struct service **out, const struct settings *settings, struct launcher *launcher,
		 struct error *err)
{
	CLEANUP(service_close) struct service *service = xmalloc(sizeof(*service));
	*service = (struct service){
		.settings = settings,
		.lock_fd = -1,
		.wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.vault = vault_from_settings(settings->json),
		.host = {.launcher = launcher, .settings = settings},
		.workspaces = workspaces_create(),
		.metrics = metrics_create(),
	};
	if (service->wake_fd < 0)
		return error_errno(err, "creating an event descriptor");
	service->lock_fd = data_dir_lock(settings, err);
	if (service->lock_fd < 0 || cancel_create(&service->stopping, err) < 0 ||
	    choose_node_name(service, err) < 0 ||
	    forge_set_open(&service->forges, settings->forges,
			   (struct forge_secrets){read_secret, service}, err) < 0 ||
	    open_store(service, err) < 0 || open_sandboxes(service, err) < 0)
		return -1;
	*out = STEAL(service);
	return 0;
}

void service_close(struct service *service)
{
	if (!service)
		return;
	workspaces_free(service->workspaces);
	if (service->host.sandboxes)
		sandbox_host_close(service->host.sandboxes);
	sandbox_settings_release(&service->sandbox);
	if (service->forges)
		forge_set_free(service->forges);
	audit_backlog_free(service->audit_backlog);
	store_free(service->store);
	metrics_free(service->metrics);
	vault_free(service->vault);
	cancel_free(service->stopping);
	close_fd(&service->wake_fd);
	close_fd(&service->lock_fd);
	explicit_bzero(&service->audit_key, sizeof(service->audit_key));
	free(service->node);
	free(service);
}
