#pragma once

// The credentials with which a job's checkout reaches the service.

#include "harness/project/model/git.hpp"

namespace assay {

// A Git for the same folder that can fetch from the service: with the credentials that the checkout has kept,
// or else with the job's token, which goes into this process's environment and into no file.
Git with_service_credentials(const Git& git);

// Takes the job's token out of the settings of a checkout and its submodules, where any build could read it.
// Returns whether there was one.
bool remove_kept_credentials(const Git& git);

}  // namespace assay
