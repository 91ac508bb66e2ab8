#include "server/review/run/osv_index.h"

#include <fcntl.h>
#include <fts.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <xxhash.h>
#include <zip.h>

#include "base/file.h"
#include "base/json.h"
#include "base/seal.h"
#include "base/text.h"
#include "base/wire/advisory.h"
#include "server/review/run/cvss.h"

#define INDEX_VERSION 2
#define CVSS_MEDIUM 40
#define CVSS_HIGH 70
#define MAX_RECORD_BYTES (64 * MIB)

DEFINE_CLEANUP(FTS *, fts_close)
DEFINE_CLEANUP(zip_t *, zip_discard)
DEFINE_CLEANUP(zip_file_t *, zip_fclose)

/* The highest of the scores, or -1. */
static int worst_score(const json_t *holder)
{
	int worst = -1;
	json_each (severity, json_at(holder, "severity")) {
		int score = cvss_base_score(json_text_or(severity, "score", ""));
		worst = MAX_OF(worst, score);
	}
	return worst;
}

/* Critical is kept for malware: a vulnerable package is not always used in the vulnerable way. */
static const char *severity_of(const json_t *record, const json_t *affected)
{
	static const char *const labels[] = {"LOW", "MODERATE", "HIGH", "CRITICAL"};
	static const char *const severities[] = {"low", "medium", "high", "high"};
	if (text_starts_with(json_text(record, "id"), "MAL-"))
		return "critical";
	int stated = text_index(json_text(record, "database_specific.severity"), labels,
				COUNT_OF(labels));
	if (stated >= 0)
		return severities[stated];
	int score = worst_score(affected);
	score = score < 0 ? worst_score(record) : score;
	return score >= CVSS_HIGH ? "high" : score >= CVSS_MEDIUM || score < 0 ? "medium" : "low";
}

static void write_affected(FILE *index, const json_t *record, const json_t *affected)
{
	const char *package = json_text(affected, "package.name");
	const char *ecosystem = json_text(affected, "package.ecosystem");
	if (!package || !advisory_ecosystem_named(ecosystem) || strpbrk(package, "\t\n"))
		return;
	json_t *ranges = json_array();
	json_each (range, json_at(affected, "ranges"))
		if (!text_equal(json_text(range, "type"), "GIT"))
			json_array_append(ranges, json_at(range, "events"));
	/* RustSec also lists crates that are merely unmaintained. */
	bool is_notice = json_text(affected, "database_specific.informational");
	auto_json json_t *advisory = json_pack(
		"{ss sO* ss* ss ss* ss sO* so}", "id", json_text(record, "id"), "aliases",
		json_at(record, "aliases"), "summary", json_text(record, "summary"), "severity",
		is_notice ? "low" : severity_of(record, affected), "ecosystem", ecosystem,
		"package", package, "versions", json_at(affected, "versions"), "ranges", ranges);
	auto_free char *text = json_dumps(advisory, JSON_COMPACT);
	(void)fprintf(index, "%s\t%s\t%s\n", ecosystem, package, text);
}

static int index_record(FILE *index, const struct buf *text, const char *name, struct error *err)
{
	auto_json json_t *record = json_loadb(buf_text(text), text->len, JSON_ALLOW_NUL, NULL);
	if (!json_text(record, "id"))
		return error_set(err, ERR_INPUT, "%s is not an OSV record", name);
	if (!json_text(record, "withdrawn"))
		json_each (affected, json_at(record, "affected"))
			write_affected(index, record, affected);
	return 0;
}

static int index_archive(FILE *index, const char *path, struct error *err)
{
	CLEANUP(zip_discard) zip_t *archive = zip_open(path, ZIP_RDONLY, NULL);
	if (!archive)
		return error_set(err, ERR_INPUT, "%s is not a readable zip file", path);
	for (zip_uint64_t i = 0; i < (zip_uint64_t)zip_get_num_entries(archive, 0); i++) {
		zip_stat_t entry;
		if (zip_stat_index(archive, i, 0, &entry) == 0 &&
		    !text_ends_with(entry.name, ".json"))
			continue;
		auto_buf struct buf text = BUF_INIT(MAX_RECORD_BYTES);
		CLEANUP(zip_fclose) zip_file_t *file = zip_fopen_index(archive, i, 0);
		char *room = file ? buf_extend(&text, entry.size) : NULL;
		if (!room || zip_fread(file, room, entry.size) != (zip_int64_t)entry.size)
			return error_set(err, ERR_INPUT, "%s is damaged", path);
		if (index_record(index, &text, entry.name, err) < 0)
			return error_wrap(err, "%s", path);
	}
	return 0;
}

static int write_index(const char *path, const strings *files, struct error *err)
{
	auto_free char *partial = xformat("%s.part", path);
	CLEANUP(fclose) FILE *index = fopen(partial, "w+e");
	if (!index)
		return error_errno(err, "creating %s", partial);
	vec_each (file, files) {
		auto_buf struct buf text = BUF_INIT(MAX_RECORD_BYTES);
		if (text_ends_with(*file, ".zip")
			    ? index_archive(index, *file, err) < 0
			    : file_read(&text, *file, err) < 0 ||
				      index_record(index, &text, *file, err) < 0)
			return -1;
	}
	if (fflush(index) != 0 || ferror(index) || seal_append(fileno(index), err) < 0 ||
	    fsync(fileno(index)) < 0 || rename(partial, path) < 0)
		return error_errno(err, "writing %s", path);
	return 0;
}

/* Lists the export's files, and sums up their names, sizes and times. */
static int list_export(strings *files, uint64_t *stamp, const char *export_path, struct error *err)
{
	auto_free char *root = xstrdup(export_path);
	CLEANUP(fts_close)
	FTS *walk = fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
	for (FTSENT *entry = walk ? fts_read(walk) : NULL; entry; entry = fts_read(walk)) {
		errno = entry->fts_errno;
		if (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR)
			return error_errno(err, "%s", entry->fts_path);
		if (entry->fts_info != FTS_F || (!text_ends_with(entry->fts_name, ".json") &&
						 !text_ends_with(entry->fts_name, ".zip")))
			continue;
		const struct stat *status = entry->fts_statp;
		int64_t facts[] = {status->st_size, status->st_ctim.tv_sec,
				   status->st_ctim.tv_nsec};
		*stamp +=
			XXH64(entry->fts_path, entry->fts_pathlen, XXH64(facts, sizeof(facts), 0));
		strings_add(files, entry->fts_path);
	}
	strings_sort(files);
	return files->len
		       ? 0
		       : error_set(err, ERR_INPUT, "%s holds no .zip or .json file", export_path);
}

static int remove_old_indexes(const char *dir, struct error *err)
{
	auto_strings strings names = {0};
	if (dir_list(&names, dir, err) < 0)
		return -1;
	vec_each (name, &names) {
		auto_free char *path = xformat("%s/%s", dir, *name);
		if (path_remove(path, err) < 0)
			return -1;
	}
	return 0;
}

int osv_index_open(FILE **out, const char *export_path, const char *cache_dir, struct error *err)
{
	auto_strings strings files = {0};
	uint64_t stamp = INDEX_VERSION;
	auto_free char *dir = xformat("%s/advisories", cache_dir);
	if (list_export(&files, &stamp, export_path, err) < 0 || dir_create(dir, 0700, err) < 0)
		return -1;
	auto_free char *path = xformat("%s/%016llx", dir, (unsigned long long)stamp);
	auto_close int lock = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (lock < 0 || flock(lock, LOCK_EX) < 0)
		return error_errno(err, "locking %s", dir);
	if (!seal_holds_at(path) &&
	    (remove_old_indexes(dir, err) < 0 || write_index(path, &files, err) < 0))
		return -1;
	FILE *index = fopen(path, "re");
	if (!index)
		return error_errno(err, "opening %s", path);
	*out = index;
	return 0;
}
