<?xml version="1.0" encoding="UTF-8"?>
<!-- OpenBVE objects as MaSzyna models, in the folders of an installation and as a zip to unpack over one:

         simbake build pipelines/openbve-to-maszyna.xml -D source=Railway/Object/Station -D out=out -D name=station

     The report lists what MaSzyna cannot hold. -->
<pipeline version="1" name="${name}" state="${out}/.simbake">
  <variable name="source" type="path"/>
  <variable name="out" type="path"/>
  <variable name="search" type="path" default="${source}"/>
  <variable name="name" default="openbve"/>
  <variable name="version" default="1.0"/>
  <variable name="author" default=""/>
  <variable name="licence" default=""/>
  <variable name="format" default="t3d"/>
  <variable name="thumbnails" default="off"/>
  <manifest version="${version}" author="${author}" licence="${licence}"/>

  <source id="objects" root="${source}" include="**/*.animated **/*.csv **/*.b3d **/*.x"/>
  <search root="${search}"/>

  <!-- MaSzyna finds a model's textures only from `models` or one folder below it. Both steps do the same work, so the
       second takes it from the cache. -->
  <convert from="objects" to="${out}/maszyna" format="${format}" rename="models/${name}/{flat}"
           shared-textures="textures/${name}"/>
  <pack from="objects" to="${out}/${name}.zip" format="${format}" rename="models/${name}/{flat}"
        shared-textures="textures/${name}"/>
  <report to="${out}/report.html" thumbnails="${thumbnails}"/>
</pipeline>
