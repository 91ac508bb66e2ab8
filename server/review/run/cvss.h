/* Base scores of CVSS vectors, by FIRST's specifications of versions 2, 3 and 4. */
#pragma once

/* In tenths, from 0 to 100; -1 for a vector that lacks a base metric or has an unknown value. */
int cvss_base_score(const char *vector);
