#pragma once

#include <string>
#include <vector>

#include "pten/api/all.h"

namespace examples {

/// A grid of labelled images at their true size. Images are as in image_file.h, and text is ASCII.
class ContactSheet {
 public:
  /// The heading gives the name and shape of the `source`, which is not drawn.
  ContactSheet(const std::string& name, const pten::Tensor& source);

  /// Adds a panel, and returns `image`.
  pten::Tensor Add(std::string name, std::string caption, const pten::Tensor& image);

  pten::Tensor Draw() const;

 private:
  struct Panel {
    std::string name;
    std::string caption;
    pten::Tensor image;
  };

  std::string heading_;
  std::vector<Panel> panels_;
};

}  // namespace examples
