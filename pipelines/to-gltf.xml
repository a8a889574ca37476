<?xml version="1.0" encoding="UTF-8"?>
<!-- Every asset in a folder or an archive, as glTF, with a report:

         simbake build pipelines/to-gltf.xml -D source=MyAddOn.7z -D out=gltf

     If the assets use files outside `source`, give a folder that holds those as `search`. -->
<pipeline version="1" name="to-gltf" state="${out}/.simbake">
  <variable name="source" type="path"/>
  <variable name="out" type="path"/>
  <variable name="search" type="path" default="${source}"/>
  <variable name="format" default="glb"/>
  <variable name="thumbnails" default="off"/>

  <source id="everything" root="${source}"/>
  <search root="${search}"/>

  <convert from="everything" to="${out}" format="${format}"/>
  <report to="${out}/report.html" thumbnails="${thumbnails}"/>
</pipeline>
