/* From the name under which a package is installed to the name under which it is imported. */
#include <ctype.h>

#include "agents/ecosystem/packages.h"

static const struct {
	const char *distribution, *modules;
} python_names[] = {
	{"attrs", "attr"},
	{"beautifulsoup4", "bs4"},
	{"biopython", "Bio"},
	{"djangorestframework", "rest_framework"},
	{"dnspython", "dns"},
	{"ipython", "IPython"},
	{"matplotlib", "mpl_toolkits pylab"},
	{"mysqlclient", "MySQLdb"},
	{"opencv-contrib-python", "cv2"},
	{"opencv-python", "cv2"},
	{"opencv-python-headless", "cv2"},
	{"pillow", "PIL"},
	{"protobuf", "google"},
	{"pycryptodome", "Crypto"},
	{"pycryptodomex", "Cryptodome"},
	{"pygobject", "gi"},
	{"pymongo", "bson gridfs"},
	{"pymupdf", "fitz"},
	{"pywin32", "win32api win32con win32com pywintypes"},
	{"scikit-image", "skimage"},
	{"scikit-learn", "sklearn"},
	{"setuptools", "pkg_resources"},
};

/* In lower case, with letters and digits only. */
static char *squeeze(const char *name)
{
	char *squeezed = xcalloc(strlen(name) + 1, 1);
	for (char *out = squeezed; *name; name++)
		if (isalnum((unsigned char)*name))
			*out++ = (char)tolower((unsigned char)*name);
	return squeezed;
}

/* PyYAML holds yaml, and python-dateutil holds dateutil. */
static bool names_overlap(const char *requirement, const char *imported)
{
	auto_free char *installed = squeeze(requirement);
	auto_free char *module = squeeze(imported);
	if (strlen(module) < 3 || strlen(installed) < 3)
		return text_equal(installed, module);
	return strstr(installed, module) || text_starts_with(module, installed);
}

static bool python_supplies(const char *requirement, const char *imported)
{
	for (size_t i = 0; i < COUNT_OF(python_names); i++)
		if (package_names_match(python_names[i].distribution, requirement) &&
		    words_contain(python_names[i].modules, imported))
			return true;
	return names_overlap(requirement, imported);
}

/* Java's "group:artifact" and PHP's "vendor/package" only hint at the namespace that they hold. */
static bool shares_a_word(const char *requirement, const char *imported)
{
	static const char common[] = "com org net io dev java javax core api common commons lib "
				     "php client sdk util utils google apache github";
	auto_free char *squeezed = squeeze(imported);
	auto_free char *copy = xstrdup(requirement);
	char *rest = copy;
	for (const char *word; (word = strsep(&rest, ".:/-_"));)
		if (strlen(word) >= 3 && !words_contain(common, word) && strcasestr(squeezed, word))
			return true;
	return false;
}

static bool java_supplies(const char *requirement, const char *imported)
{
	size_t group = strcspn(requirement, ":");
	if (strncmp(requirement, imported, group) == 0 || shares_a_word(requirement, imported))
		return true;
	if (strstr(requirement, "guava"))
		return text_starts_with(imported, "com.google.common");
	/* commons-io:commons-io holds org.apache.commons.io. */
	auto_free char *artifact = squeeze(requirement + group);
	auto_free char *squeezed = squeeze(imported);
	return strstr(squeezed, artifact);
}

bool requirement_supplies(enum family family, const char *requirement, const char *imported)
{
	switch (family) {
	case FAMILY_PYTHON:
		return python_supplies(requirement, imported);
	case FAMILY_GO:
		return path_is_under(imported, requirement);
	case FAMILY_JAVA:
		return java_supplies(requirement, imported);
	case FAMILY_PHP:
		return shares_a_word(requirement, imported);
	case FAMILY_RUBY:
	case FAMILY_RUST:
		return names_overlap(requirement, imported);
	default:
		return text_equal(requirement, imported);
	}
}
