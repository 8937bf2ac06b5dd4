<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-bvlab">
    <comment>Bias-Variance Lab lesson</comment>
    <sub-class-of type="application/json"/>
    <icon name="bvlab"/>
    <glob pattern="*.bvlab"/>
  </mime-type>
</mime-info>
