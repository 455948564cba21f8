#pragma once

/* Marks a public name. The library hides every other symbol. */
#define SWATH_EXPORT __attribute__((visibility("default")))
