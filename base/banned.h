/* Forced into every source file: unbounded and stateful calls fail to compile. */
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BANNED(name) name##_is_banned_see_base_banned_h
#define strcpy(...) BANNED(strcpy)
#define strncpy(...) BANNED(strncpy)
#define strcat(...) BANNED(strcat)
#define strncat(...) BANNED(strncat)
#define strtok(...) BANNED(strtok)
#define sprintf(...) BANNED(sprintf)
#define vsprintf(...) BANNED(vsprintf)
#define system(...) BANNED(system)
#define popen(...) BANNED(popen)
