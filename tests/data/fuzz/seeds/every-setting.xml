<pipeline version="1" name="${name}" state="${out}/.simbake">
  <variable name="out" type="path" default="out"/>
  <variable name="name" default="yard"/>
  <manifest name="Yard" version="1.0" author="simbake" licence="MIT" description="A yard."/>
  <source id="signals" root="content" include="**/*.animated 'a b/*.csv'" exclude="drafts"/>
  <search root="../common"/>
  <profile id="small" textures="small" tolerance="0.001" lod="2"/>
  <override match="signals/*" clock="10:08:30"/>
  <convert from="signals" to="${out}" format="glb" rename="{folder}/{stem}-{flat}" duration="30" shared-textures="t">
    <set name="section" value="2"/>
    <map input="speed" formula="2 * section"/>
    <option name="clips" value="run"/>
    <override match="**/home.*" rate="32"/>
  </convert>
  <pack from="signals" to="${out}/yard.sbpk" profile="small"/>
  <pack from="signals" to="${out}/yard.zip" package-type="Other"><files include="*.txt"/></pack>
  <site from="signals" to="${out}/site" thumbnails="off"/>
  <source id="trains" root="content" main="mmd"/>
  <convert id="made" from="trains" to="${out}/bve" format="cfg" rename="Train/{title}/extensions"/>
  <pack conversions="made" to="${out}/train.zip" package-type="Train"/>
  <report to="${out}/report.html" thumbnails="off"/>
</pipeline>
