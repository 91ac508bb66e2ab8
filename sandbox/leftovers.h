/* The few things that need a name while a VM starts or runs, and so could outlive a killed process.
 * Each is named after its process, which lets the next one tell what to remove. */
#pragma once

/* A new path in `dir`; the caller frees it. */
char *leftover_path(const char *dir);
/* Removes the files and empty folders in `dir` that belong to a process that has gone. */
void leftovers_sweep(const char *dir);
