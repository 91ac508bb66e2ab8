#include "base/text.h"
#include "base/vec.h"
#include "server/cli/operator.h"
#include "server/store/audit_local.h"
#include "server/store/audit_verify.h"
#include "server/store/location.h"

#define EXIT_TAMPERED 1

struct audit_options {
	const char *config, *file, *public_key;
	strings anchors, rewinds;
};

static int read_options(struct audit_options *chosen, int argc, char **argv, struct error *err)
{
	static const struct option options[] = {
		{"config", required_argument, NULL, 'c'},
		{"file", required_argument, NULL, 'f'},
		{"public-key", required_argument, NULL, 'k'},
		{"anchor", required_argument, NULL, 'a'},
		{"accept-rewind", required_argument, NULL, 'r'},
		{0},
	};
	int option;
	while ((option = command_next_option(argc, argv, options, err)) > 0) {
		if (option == 'c')
			chosen->config = optarg;
		else if (option == 'f')
			chosen->file = optarg;
		else if (option == 'k')
			chosen->public_key = optarg;
		else
			strings_add(option == 'r' ? &chosen->rewinds : &chosen->anchors, optarg);
	}
	return option;
}

static int read_public_key(uint8_t *out, const struct installation *installation, struct error *err)
{
	/* Asking for the key would otherwise create a vault, with a key that signed nothing. */
	const char *key_file = installation->settings->vault.key_file;
	if (key_file && access(key_file, R_OK) < 0)
		return error_errno(err, "reading the vault's key %s", key_file);
	struct audit_key key = {0};
	int status = audit_key_from_vault(&key, installation->vault, err);
	memcpy(out, key.public_key, AUDIT_KEY_BYTES);
	explicit_bzero(&key, sizeof(key));
	return status;
}

static int visit_database(const struct installation *installation, const uint8_t *public_key,
			  db_row_visitor *visit, void *context, struct error *err)
{
	if (store_check_current(installation->store, err) < 0)
		return -1;
	return STORE_READ(installation->store, err,
			  audit_export(db, public_key, visit, context, err));
}

static int print_record(json_t *record, void *context, struct error *err)
{
	if (json_dumpf(record, stdout, JSON_COMPACT) < 0 || putchar('\n') == EOF)
		return error_errno(err, "writing the export");
	return 0;
}

static void close_stream(FILE *stream)
{
	fclose(stream);
}
DEFINE_CLEANUP(FILE *, close_stream)

static int visit_file(const char *path, struct audit_verifier *verifier, struct error *err)
{
	CLEANUP(close_stream)
	FILE *stream = fopen(text_equal(path, "-") ? "/dev/stdin" : path, "re");
	if (!stream)
		return error_errno(err, "opening %s", path);
	auto_free char *line = NULL;
	size_t room = 0;
	ssize_t len;
	for (size_t number = 1; (len = getline(&line, &room, stream)) >= 0; number++) {
		auto_json json_t *record = json_loadb(
			line, (size_t)len, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, NULL);
		if (!json_is_object(record))
			return error_set(err, number == 1 ? ERR_INPUT : ERR_DENIED,
					 "%s:%zu: not a JSON object", path, number);
		if (audit_verifier_take(record, verifier, err) < 0)
			return error_wrap(err, "%s:%zu", path, number);
	}
	return ferror(stream) ? error_errno(err, "reading %s", path) : 0;
}

static void print_summary(const struct audit_summary *summary, bool key_was_given)
{
	auto_free char *key = hex_encode(summary->public_key, AUDIT_KEY_BYTES);
	printf("ok: %lld events under %lld checkpoints, signed by %s\n",
	       (long long)(summary->events - summary->unsigned_events),
	       (long long)summary->checkpoints, key);
	if (!key_was_given)
		puts("That key comes from the export itself; pin it with --public-key.");
	if (summary->unsigned_events)
		printf("%lld later events are chained, but not signed yet.\n",
		       (long long)summary->unsigned_events);
	if (summary->rewinds)
		printf("Rewinds accepted: %lld.\n", (long long)summary->rewinds);
	if (summary->pruned)
		puts("Older events were removed by retention, which was signed for.");
	if (summary->anchors)
		printf("Anchors found: %lld.\n", (long long)summary->anchors);
	else
		puts("A cut tail shows only against an --anchor from the forge.");
}

static int verify(const struct audit_options *options, const struct installation *installation,
		  const uint8_t *public_key, struct error *err)
{
	CLEANUP(audit_verifier_free)
	struct audit_verifier *verifier = audit_verifier_create(public_key);
	vec_each (anchor, &options->anchors)
		if (audit_verifier_expect(verifier, *anchor, err) < 0)
			return -1;
	vec_each (anchor, &options->rewinds)
		if (audit_verifier_accept_rewind(verifier, *anchor, err) < 0)
			return -1;
	auto_json json_t *seen = NULL;
	if (!options->file && audit_seen_load(&seen, installation->settings, err) < 0)
		return -1;
	if (seen)
		audit_verifier_expect_checkpoint(verifier, seen);
	struct audit_summary summary;
	int status = options->file ? visit_file(options->file, verifier, err)
				   : visit_database(installation, public_key, audit_verifier_take,
						    verifier, err);
	if (status >= 0 && audit_verifier_finish(verifier, &summary, err) == 0) {
		print_summary(&summary, public_key != NULL);
		return 0;
	}
	if (err->kind != ERR_DENIED)
		return -1;
	auto_free char *why = text_printable(err->message);
	printf("FAILED: %s\n", why);
	return EXIT_TAMPERED;
}

static int dispatch(const char *verb, const struct audit_options *options, struct error *err)
{
	bool verifying = text_equal(verb, "verify");
	if (!verifying &&
	    (options->file || options->public_key || options->anchors.len || options->rewinds.len))
		return error_set(err, ERR_INPUT, "`bulkhead audit %s` takes only --config", verb);
	auto_installation struct installation installation = {0};
	uint8_t key[AUDIT_KEY_BYTES];
	if ((options->config || !options->file) &&
	    installation_open(&installation, options->config, err) < 0)
		return -1;
	if (options->public_key && !hex_decode(options->public_key, key, sizeof(key)))
		return error_set(
			err, ERR_INPUT,
			"--public-key takes the 64 hex digits that `bulkhead audit key` prints");
	if (!options->public_key && installation.vault &&
	    read_public_key(key, &installation, err) < 0)
		return -1;

	if (verifying)
		return verify(options, &installation,
			      options->public_key || installation.vault ? key : NULL, err);
	if (text_equal(verb, "export"))
		return visit_database(&installation, key, print_record, NULL, err);
	auto_free char *hex = hex_encode(key, sizeof(key));
	puts(hex);
	return 0;
}

static int run(struct launcher *launcher, int argc, char **argv, struct error *err)
{
	static const char *const verbs[] = {"verify", "export", "key"};
	struct audit_options options = {0};
	int status = read_options(&options, argc, argv, err);
	if (status == 0 &&
	    (optind != argc - 1 || text_index(argv[optind], verbs, COUNT_OF(verbs)) < 0))
		status = error_set(err, ERR_INPUT,
				   "say verify, export or key; see `bulkhead audit --help`");
	if (status == 0)
		status = dispatch(argv[optind], &options, err);
	strings_release(&options.anchors);
	strings_release(&options.rewinds);
	return status;
}

const struct command command_audit = {
	.name = "audit",
	.summary = "verify or export the tamper-evident record",
	.usage = "Usage: bulkhead audit verify --config FILE [--anchor ANCHOR]...\n"
		 "       bulkhead audit verify --file EXPORT [--public-key HEX] [--anchor "
		 "ANCHOR]...\n"
		 "       bulkhead audit export --config FILE\n"
		 "       bulkhead audit key --config FILE\n\n"
		 "  verify        checks every hash and signature; exits 1 if the record was "
		 "altered\n"
		 "  export        prints the whole record as JSON Lines\n"
		 "  key           prints the public key that signs it\n\n"
		 "  --anchor      REVIEW:SEQ:HASH from a review's summary or check, which must be "
		 "there\n"
		 "  --accept-rewind ANCHOR\n"
		 "                lets pass the gap that restoring a backup left; verify names it\n"
		 "  --file        an export to verify offline; - for stdin\n"
		 "  --public-key  the key that must have signed it\n",
	.run = run,
};
