// When things happened in a long-running program: lifecycle marks, scoped zones, and the phases of events
// that are handed to a device. Link Assay::timeline. It works by itself, and `assay run` collects what it
// records.
#pragma once

#include <assay/timeline/events.hpp>
#include <assay/timeline/index_pattern.hpp>
#include <assay/timeline/marks.hpp>
#include <assay/timeline/sample.hpp>
#include <assay/timeline/zone.hpp>
