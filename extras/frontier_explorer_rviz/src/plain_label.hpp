#pragma once

#include <QLabel>

namespace frontier_explorer_rviz {

/// A word-wrapped label. By default, QLabel would render text from another node as rich text.
inline QLabel* create_plain_label(const QString& object_name) {
  auto* label = new QLabel;
  label->setObjectName(object_name);
  label->setTextFormat(Qt::PlainText);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label->setWordWrap(true);
  // A long path must not widen the panel.
  label->setMinimumWidth(1);
  return label;
}

}  // namespace frontier_explorer_rviz
