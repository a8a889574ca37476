<?xml version="1.0" encoding="UTF-8"?>
<!-- A MaSzyna download for OpenBVE, in the folders of an installation and as zips for its package manager:

         simbake build pipelines/maszyna-to-openbve.xml -D source=town.7z -D out=out -D name=town

     Sceneries become routes, along `path` if that is given, and their trains and all vehicles become trains. A download
     that has neither gives an object for each model. OpenBVE takes a zip with a known `name` and `author` for an update.
     The report lists what OpenBVE cannot hold. -->
<pipeline version="1" name="${name}" state="${out}/.simbake">
  <variable name="source" type="path"/>
  <variable name="out" type="path"/>
  <variable name="name"/>
  <variable name="search" type="path" default="${source}"/>
  <variable name="path" default=""/>
  <variable name="version" default="1.0"/>
  <variable name="author" default=""/>
  <variable name="licence" default=""/>
  <variable name="thumbnails" default="off"/>
  <manifest version="${version}" author="${author}" licence="${licence}"/>

  <source id="sceneries" root="${source}" main="scn"/>
  <source id="vehicles" root="${source}" main="mmd"/>
  <source id="models" root="${source}" main="none" include="**/*.t3d **/*.e3d"/>
  <search root="${search}"/>

  <convert id="routes" from="sceneries" to="${out}/openbve" format="csv" rename="Railway/Route/{title}">
    <option name="path" value="${path}"/>
  </convert>
  <convert id="trains" from="vehicles" to="${out}/openbve" format="cfg" rename="Train/{title}/extensions"/>
  <convert id="objects" from="models" to="${out}/openbve" format="animated" rename="Railway/Object/${name}/{title}"/>

  <pack conversions="routes objects" to="${out}/${name}-route.zip" package-type="Route"/>
  <pack conversions="routes trains" to="${out}/${name}-train.zip" package-type="Train"/>
  <report to="${out}/report.html" thumbnails="${thumbnails}"/>
</pipeline>
