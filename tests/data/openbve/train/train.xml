<?xml version="1.0" encoding="utf-8"?>
<openBVE>
  <Train>
    <Car>
      <Object>..\animated\parts\wedge.csv</Object>
      <FrontAxle>4</FrontAxle>
      <RearAxle>-4</RearAxle>
      <FrontBogie><Object>..\animated\wheel.animated</Object></FrontBogie>
    </Car>
    <Coupler><Minimum>0.5</Minimum><Maximum>1.5</Maximum></Coupler>
    <Car>cars\trailer.xml</Car>
  </Train>
</openBVE>
