/* sextant: read, convert and analyse perf, ftrace, LTTng and RTEMS traces. */
#ifndef SEXTANT_SEXTANT_H
#define SEXTANT_SEXTANT_H

#include <sextant/convert.h>
#include <sextant/error.h>
#include <sextant/event.h>
#include <sextant/format.h>
#include <sextant/info.h>
#include <sextant/print.h>
#include <sextant/probe.h>
#include <sextant/report.h>
#include <sextant/server.h>
#include <sextant/sql.h>
#include <sextant/state.h>
#include <sextant/trace.h>
#include <sextant/why.h>
#include <sextant/xml.h>

#endif
