#pragma once

/* Orders versions as Maven 3.8 does, and answers as strcmp does. */
int maven_compare_versions(const char *a, const char *b);
