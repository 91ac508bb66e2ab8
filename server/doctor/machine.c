/* Disks and the clock. */
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <sys/timex.h>

#include "base/file.h"
#include "base/text.h"
#include "server/doctor/doctor.h"

#define SCARCE_MIB 5120
#define TOO_FEW_MIB 512
#define MAX_DEVICE_DEPTH 8

/* Whether all that lies beneath a block device in sysfs passes through dm-crypt. */
static bool is_encrypted(const char *device, int depth)
{
	auto_error struct error absent = {0};
	auto_buf struct buf uuid = BUF_INIT(4 * KIB);
	auto_free char *uuid_path = xformat("%s/dm/uuid", device);
	if (file_read(&uuid, uuid_path, &absent) == 0 &&
	    text_starts_with(buf_text(&uuid), "CRYPT-"))
		return true;
	auto_strings strings below = {0};
	auto_free char *folder = xformat("%s/slaves", device);
	if (depth == MAX_DEVICE_DEPTH || dir_list(&below, folder, &absent) < 0)
		return false;
	vec_each (name, &below) {
		auto_free char *next = xformat("%s/%s", folder, *name);
		if (!is_encrypted(next, depth + 1))
			return false;
	}
	return below.len > 0;
}

static void examine_encryption(struct doctor *doctor, const char *folder)
{
	struct stat status;
	if (stat(folder, &status) < 0)
		return;
	auto_free char *device =
		xformat("/sys/dev/block/%u:%u", major(status.st_dev), minor(status.st_dev));
	if (is_encrypted(device, 0))
		doctor_say(doctor, VERDICT_OK, "disk", NULL, "%s is on an encrypted volume",
			   folder);
	else
		doctor_say(doctor, VERDICT_WARNING, "disk",
			   "put it on LUKS, unless the storage beneath encrypts it",
			   "%s holds source code and findings, and is not on a dm-crypt volume",
			   folder);
}

static void examine_folder(struct doctor *doctor, const char *key, const char *folder)
{
	auto_free char *fix =
		xformat("run as the service's user, give that user the folder, or set %s", key);
	auto_error struct error err = {0};
	struct statvfs volume = {0};
	if (dir_create(folder, 0700, &err) == 0 &&
	    (access(folder, R_OK | W_OK | X_OK) < 0 || statvfs(folder, &volume) < 0))
		error_record_errno(&err, "%s", folder);
	if (err.kind != ERR_NONE) {
		doctor_say(doctor, VERDICT_FAILED, "disk", fix, "%s", err.message);
		return;
	}
	size_t free_mib = volume.f_bavail * volume.f_frsize / MIB;
	enum verdict verdict = free_mib < TOO_FEW_MIB  ? VERDICT_FAILED
			       : free_mib < SCARCE_MIB ? VERDICT_WARNING
						       : VERDICT_OK;
	doctor_say(doctor, verdict, "disk",
		   verdict == VERDICT_OK ? NULL
					 : "free some space, or move the folder to a larger volume",
		   "%s has %zu MiB free", folder, free_mib);
}

void examine_disks(struct doctor *doctor)
{
	if (doctor->config) {
		examine_folder(doctor, "data_dir", doctor->settings->data_dir);
		examine_encryption(doctor, doctor->settings->data_dir);
	}
	examine_folder(doctor, "cache_dir", doctor->settings->cache_dir);
}

void examine_clock(struct doctor *doctor)
{
	struct timex clock = {0};
	int state = adjtimex(&clock);
	if (state < 0 || state == TIME_ERROR)
		doctor_say(doctor, VERDICT_WARNING, "clock", "run systemd-timesyncd or chrony",
			   "it is not synchronised; forges refuse tokens and signatures from a "
			   "clock that drifts");
	else
		doctor_say(doctor, VERDICT_OK, "clock", NULL, "synchronised");
}
