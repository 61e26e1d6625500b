/* sextant: read, convert and analyse perf, ftrace, LTTng and RTEMS traces. */
#ifndef SEXTANT_SEXTANT_H
#define SEXTANT_SEXTANT_H

#include <sextant/error.h>
#include <sextant/trace.h>
#if __has_include(<sextant/convert.h>)
#include <sextant/convert.h>
#endif
#if __has_include(<sextant/event.h>)
#include <sextant/event.h>
#endif
#if __has_include(<sextant/format.h>)
#include <sextant/format.h>
#endif
#if __has_include(<sextant/info.h>)
#include <sextant/info.h>
#endif
#if __has_include(<sextant/print.h>)
#include <sextant/print.h>
#endif
#if __has_include(<sextant/probe.h>)
#include <sextant/probe.h>
#endif
#if __has_include(<sextant/report.h>)
#include <sextant/report.h>
#endif
#if __has_include(<sextant/server.h>)
#include <sextant/server.h>
#endif
#if __has_include(<sextant/sql.h>)
#include <sextant/sql.h>
#endif
#if __has_include(<sextant/state.h>)
#include <sextant/state.h>
#endif
#if __has_include(<sextant/why.h>)
#include <sextant/why.h>
#endif
#if __has_include(<sextant/xml.h>)
#include <sextant/xml.h>
#endif

#endif
