<?xml version="1.0" encoding="utf-8"?>
<openBVE>
  <Car>
    <Object>../../animated/parts/wedge.csv</Object>
    <Length>10</Length>
    <Reversed>True</Reversed>
  </Car>
</openBVE>
