//go:build linux && cgo

// The private table of functions that nvidia-smi asks the library for. Only its
// position says what a function does, so each slot has its own entry point.

#include <stdint.h>

#include "gate.h"

#define ROW(each, row)                                             \
    each(row##0) each(row##1) each(row##2) each(row##3)            \
    each(row##4) each(row##5) each(row##6) each(row##7)            \
    each(row##8) each(row##9) each(row##a) each(row##b)            \
    each(row##c) each(row##d) each(row##e) each(row##f)

#define SLOTS(each)                                                \
    ROW(each, 0x0) ROW(each, 0x1) ROW(each, 0x2) ROW(each, 0x3)    \
    ROW(each, 0x4) ROW(each, 0x5) ROW(each, 0x6) ROW(each, 0x7)    \
    ROW(each, 0x8) ROW(each, 0x9) ROW(each, 0xa) ROW(each, 0xb)    \
    ROW(each, 0xc) ROW(each, 0xd) ROW(each, 0xe) ROW(each, 0xf)

#define DEFINE(n)                                                  \
    static int slot_##n(uintptr_t a, uintptr_t b, uintptr_t c,     \
                        uintptr_t d, uintptr_t e) {                \
        return CALL(CALL_TABLE_SLOT, n, a, b, c, d, e);            \
    }
SLOTS(DEFINE)

// The first word is not a function but the table's size.
#define ENTRY(n) n == 0 ? (void *)0x1000 : (void *)slot_##n,
static void *const table[] = {SLOTS(ENTRY)};

uintptr_t boardsmith_export_table(void) { return (uintptr_t)table; }

int nvmlInternalGetExportTable(uintptr_t out, uintptr_t guid) { return CALL(CALL_GET_EXPORT_TABLE, out, guid); }
