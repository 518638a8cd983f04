#pragma once

// All that a plugin needs to include. For more of LibTorch add <ATen/ops/NAME.h>, which compiles far faster than
// <torch/torch.h>.

#include <ATen/core/grad_mode.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/full.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include "core/api/adamw.hpp"
#include "core/api/exposure_search.hpp"
#include "core/api/maple.hpp"
#include "core/api/plugin.hpp"
#include "core/api/toolbox.hpp"
#include "sensors/base/error.hpp"
