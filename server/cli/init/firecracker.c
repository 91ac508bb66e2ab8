/* Fetches one Firecracker release, when asked. The archive is checked against a digest before any
 * of it is parsed, so neither the network nor a mirror needs to be trusted. The release whose
 * digest ships with Bulkhead is past its makers' support, so it is never offered. */
#define ZLIB_CONST
#include <strings.h>
#include <zlib.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "server/cli/init/init.h"
#include "server/forge/rest.h"
#include "server/forge/signature.h"

#define VERSION "v1.16.1"
#define RELEASE_URL                                                                     \
	"https://github.com/firecracker-microvm/firecracker/releases/download/" VERSION \
	"/firecracker-" VERSION "-x86_64.tgz"
#define RELEASE_SHA256 "382a02a869e4d6d5cb14c40577f9545e8458021ea8b0b2d3fc10ec14d9c242e6"
#define HOW_TO_CHOOSE                                                                     \
	"take the newest x86_64 .tgz and its SHA-256 from "                               \
	"https://github.com/firecracker-microvm/firecracker/releases, and run `bulkhead " \
	"init --firecracker-url URL --firecracker-sha256 DIGEST`"
#define MEMBER_PATTERN "firecracker-v*-x86_64"

#define TIMEOUT_MS ((int64_t)10 * 60 * 1000)
#define MAX_REDIRECTS 5
#define MAX_TAR_BYTES (512 * MIB)

enum {
	TAR_BLOCK = 512,
	TAR_NAME_BYTES = 100,
	TAR_SIZE_AT = 124,
	TAR_SIZE_BYTES = 12,
	TAR_TYPE_AT = 156
};

DEFINE_CLEANUP(struct rest_client *, rest_client_free)

static int download(const struct init_choices *choices, const char *first_url,
		    struct rest_response *out, struct error *err)
{
	CLEANUP(rest_client_free)
	struct rest_client *client = rest_client_create(choices->ca_file, TIMEOUT_MS);
	auto_free char *url = xstrdup(first_url);
	for (int hops = 0; hops <= MAX_REDIRECTS; hops++) {
		struct rest_request request = {
			.method = "GET", .url = url, .proxy = choices->proxy};
		rest_response_release(out);
		if (rest_send(client, &request, out, err) < 0)
			return -1;
		const char *location = rest_response_header(out, "location");
		if (out->status / 100 != 3 || !location)
			break;
		free(url);
		url = xstrdup(location);
	}
	return out->status == 200 ? 0 : error_set(err, ERR_UNAVAILABLE, "HTTP %ld", out->status);
}

static int gunzip(const struct buf *archive, struct buf *out, struct error *err)
{
	z_stream stream = {.next_in = (const Bytef *)archive->data, .avail_in = (uInt)archive->len};
	int status = inflateInit2(&stream, MAX_WBITS + 16);
	while (status == Z_OK && (stream.next_out = (Bytef *)buf_extend(out, MIB))) {
		stream.avail_out = MIB;
		status = inflate(&stream, Z_NO_FLUSH);
		buf_truncate(out, stream.total_out);
	}
	inflateEnd(&stream);
	return status == Z_STREAM_END ? 0
				      : error_set(err, ERR_INPUT, "it is not a whole .tgz archive");
}

static int extract(const struct buf *archive, const char *path, struct error *err)
{
	auto_buf struct buf tar = BUF_INIT(MAX_TAR_BYTES);
	if (gunzip(archive, &tar, err) < 0)
		return -1;
	for (size_t at = 0; at + TAR_BLOCK <= tar.len;) {
		const char *header = tar.data + at;
		auto_free char *name = xmemdup(header, TAR_NAME_BYTES);
		auto_free char *octal = xmemdup(header + TAR_SIZE_AT, TAR_SIZE_BYTES);
		size_t size = strtoull(octal, NULL, 8);
		at += TAR_BLOCK;
		if (size > tar.len - at)
			break;
		if (header[TAR_TYPE_AT] == '0' && glob_matches(MEMBER_PATTERN, path_name(name)))
			return file_replace(path, tar.data + at, size, 0755, err);
		at += (size + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK;
	}
	return error_set(err, ERR_INPUT, "it holds no " MEMBER_PATTERN);
}

static int fetch(const struct init_choices *choices, const char *path, struct error *err)
{
	const char *url = choices->firecracker_url ? choices->firecracker_url : RELEASE_URL;
	const char *expected =
		choices->firecracker_sha256 ? choices->firecracker_sha256 : RELEASE_SHA256;
	auto_rest_response struct rest_response response = {0};
	if (download(choices, url, &response, err) < 0)
		return error_wrap(err, "fetching %s", url);
	auto_free char *digest = signature_digest(buf_text(&response.body), response.body.len);
	if (strcasecmp(digest, expected) != 0)
		return error_set(err, ERR_DENIED,
				 "%s has the SHA-256 %s, not %s; nothing was installed", url,
				 digest, expected);
	auto_free char *folder = path_parent(path);
	if (dir_create(folder, 0750, err) < 0 || extract(&response.body, path, err) < 0)
		return error_wrap(err, "installing %s", url);
	log_info("Verified Firecracker and installed it as %s", path);
	return 0;
}

static bool is_on_path(void)
{
	auto_free char *folders = xstrdup(getenv("PATH"));
	char *rest = folders;
	for (const char *folder; (folder = strsep(&rest, ":"));) {
		auto_free char *path = xformat("%s/firecracker", folder);
		if (access(path, X_OK) == 0)
			return true;
	}
	return false;
}

int init_firecracker(struct init_choices *choices, const struct settings *settings,
		     struct error *err)
{
	const char *configured = settings->sandbox.firecracker;
	if (!choices->firecracker && !choices->firecracker_url && !choices->firecracker_sha256) {
		if (!configured && !is_on_path())
			log_info("VMs will run on QEMU. For Firecracker, " HOW_TO_CHOOSE);
		return 0;
	}
	if (!choices->firecracker_sha256)
		log_warning("Firecracker " VERSION
			    " gets no more security fixes. For a newer one, " HOW_TO_CHOOSE);
	auto_free char *path = xformat("%s/bin/firecracker", settings->data_dir);
	if (configured && !text_equal(configured, path))
		return error_set(
			err, ERR_INPUT,
			"the settings already name %s; remove sandbox.firecracker to fetch another",
			configured);
	if (fetch(choices, path, err) < 0)
		return -1;
	auto_json json_t *entry = json_pack("{so}", "firecracker", json_clean_string(path));
	return configured ? 0 : init_add_keys(choices->config, "sandbox", entry, err);
}
