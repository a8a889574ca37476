<?xml version="1.0" encoding="utf-8"?>
<openBVE>
  <Panel>
    <This>
      <Resolution>100</Resolution>
      <Right>100</Right>
      <DaytimeImage>desk.png</DaytimeImage>
      <Origin>50, 40</Origin>
    </This>
    <Screen>
      <Number>0</Number>
      <Touch>
        <Location>50, 40</Location>
        <Size>20, 10</Size>
        <JumpScreen>1</JumpScreen>
        <Command>POWER_INCREASE</Command>
      </Touch>
      <PilotLamp>
        <Function>if[powerNotch, 0, -1]</Function>
        <Location>10, 50</Location>
        <DaytimeImage>green.bmp</DaytimeImage>
      </PilotLamp>
    </Screen>
    <Screen>
      <Number>1</Number>
      <PilotLamp>
        <Location>10, 50</Location>
        <DaytimeImage>yellow.png</DaytimeImage>
      </PilotLamp>
    </Screen>
  </Panel>
</openBVE>
