<?xml version="1.0" encoding="UTF-8"?>
<!-- An OpenBVE download for MaSzyna, in the folders of an installation and as a zip to unpack over one:

         simbake build pipelines/openbve-to-maszyna.xml -D source=Seaside.7z -D train=Railcar.zip -D out=out -D name=seaside

     Routes become sceneries, with `train` standing at their first stops, and trains become vehicles. A download that has
     neither gives a model for each object. The report lists what MaSzyna cannot hold. -->
<pipeline version="1" name="${name}" state="${out}/.simbake">
  <variable name="source" type="path"/>
  <variable name="out" type="path"/>
  <variable name="search" type="path" default="${source}"/>
  <variable name="train" type="path" default=""/>
  <variable name="compatibility" type="path" default=""/>
  <variable name="name" default="openbve"/>
  <variable name="version" default="1.0"/>
  <variable name="author" default=""/>
  <variable name="licence" default=""/>
  <variable name="format" default="t3d"/>
  <variable name="thumbnails" default="off"/>
  <manifest version="${version}" author="${author}" licence="${licence}"/>

  <source id="routes" root="${source}" main="route"/>
  <source id="trains" root="${source}" main="train"/>
  <source id="objects" root="${source}" main="none" include="**/*.animated **/*.csv **/*.b3d **/*.x"/>
  <search root="${search}"/>

  <convert id="sceneries" from="routes" to="${out}/maszyna" format="scn" rename="scenery/{title}"
           shared-textures="textures/${name}">
    <option name="train" value="${train}"/>
    <option name="compatibility" value="${compatibility}"/>
  </convert>
  <convert id="vehicles" from="trains" to="${out}/maszyna" format="mmd" rename="dynamic/simbake/{title}/{title}"/>
  <!-- MaSzyna finds a model's textures only from `models` or one folder below it. -->
  <convert id="models" from="objects" to="${out}/maszyna" format="${format}" rename="models/${name}/{flat}"
           shared-textures="textures/${name}"/>

  <pack conversions="sceneries vehicles models" to="${out}/${name}.zip"/>
  <report to="${out}/report.html" thumbnails="${thumbnails}"/>
</pipeline>
