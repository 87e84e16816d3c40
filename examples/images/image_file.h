// JPEG and PNG files. An image is a uint8 RGB tensor, [1, height, width, 3] in the NHWC layout.
// Failures throw std::runtime_error, with one line that names the file and the cause.
#pragma once

#include <string>

#include "pten/api/all.h"

namespace examples {

/// The image as a viewer shows it: upright, and with white behind what is transparent.
pten::Tensor ReadImage(const std::string& path);

/// Refuses an `output` that is `input` under any name, or that is named as another kind of file.
void CheckOutputName(const std::string& output, const std::string& input);

void WritePng(const std::string& path, const pten::Tensor& image);

}  // namespace examples
