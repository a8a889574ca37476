<?xml version="1.0" encoding="UTF-8"?>
<!-- The demo station's release, which run.sh builds: glTF, a package, a zip for OpenBVE, and a report;
     and a short line to ride. -->
<pipeline version="1" name="station" state="${out}/.simbake">
  <variable name="out" type="path" default="../../build/demo"/>
  <variable name="version" default="1.0"/>
  <manifest name="simbake demo station" version="${version}" author="simbake" licence="MIT"
            description="A small station with a clock, a signal, a level crossing and a wagon."/>

  <source id="station" root="content" include="station.bricks"/>
  <source id="line" root="content" include="line.csv"/>
  <source id="openbve" root="content" include="*/*.animated"/>

  <convert from="station" to="${out}" format="glb" rename="{stem}" clock="10:08:30" duration="30"/>
  <pack from="station" to="${out}/station.sbpk"/>
  <pack from="line" to="${out}/line.sbpk"/>
  <pack from="openbve" to="${out}/station-openbve.zip" package-type="Other"/>
  <report to="${out}/report.html"/>
</pipeline>
