<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
<siteinfo><sitename>A model-written sample wiki</sitename><case>first-letter</case></siteinfo>
<page><title>Photography</title><ns>0</ns><id>1</id><revision><id>1</id>
  <text xml:space="preserve">'''Photography''' is the making of pictures by recording light with a [[camera]]. A photographer controls [[Exposure (photography)|exposure]] through [[aperture]] and [[shutter speed]], and chooses a [[Camera lens|lens]] and a [[depth of field]] to suit the subject.</text>
</revision></page>
<page><title>Camera</title><ns>0</ns><id>2</id><revision><id>2</id>
  <text xml:space="preserve">A '''camera''' is the instrument of [[photography]]: a dark box with a [[Camera lens|lens]] at one end and film or a sensor at the other. Its [[aperture]] and [[shutter speed]] set the [[Exposure (photography)|exposure]].</text>
</revision></page>
<page><title>Camera lens</title><ns>0</ns><id>3</id><revision><id>3</id>
  <text xml:space="preserve">In [[photography]], a '''lens''' forms the image inside a [[camera]]. Its focal length sets the angle of view, and its [[aperture]] governs [[depth of field]].</text>
</revision></page>
<page><title>Aperture</title><ns>0</ns><id>4</id><revision><id>4</id>
  <text xml:space="preserve">In [[photography]], the '''aperture''' is the opening of a [[Camera lens|lens]]. Widening it allows a faster [[shutter speed]] for the same [[Exposure (photography)|exposure]], and lessens the [[depth of field]].</text>
</revision></page>
<page><title>Shutter speed</title><ns>0</ns><id>5</id><revision><id>5</id>
  <text xml:space="preserve">In [[photography]], '''shutter speed''' is the time for which a [[camera]] admits light. With [[aperture]] it determines [[Exposure (photography)|exposure]]. Short times freeze motion.</text>
</revision></page>
<page><title>Depth of field</title><ns>0</ns><id>6</id><revision><id>6</id>
  <text xml:space="preserve">In [[photography]], '''depth of field''' is the range of distances that look sharp. It grows as the [[aperture]] of the [[Camera lens|lens]] narrows and as the [[camera]] moves away.</text>
</revision></page>
<page><title>Exposure (photography)</title><ns>0</ns><id>7</id><revision><id>7</id>
  <text xml:space="preserve">In [[photography]], '''exposure''' is the amount of light that reaches the film or sensor of a [[camera]]. It depends on [[shutter speed]] and [[aperture]].</text>
</revision></page>
<page><title>Bread</title><ns>0</ns><id>8</id><revision><id>8</id>
  <text xml:space="preserve">'''Bread''' is a food made by [[baking]] a [[dough]] of [[flour]] and water. A loaf is usually raised with [[yeast]] or [[sourdough]].</text>
</revision></page>
<page><title>Baking</title><ns>0</ns><id>9</id><revision><id>9</id>
  <text xml:space="preserve">'''Baking''' is cooking by dry heat in an oven. In [[bread]] baking, the gas that [[yeast]] or [[sourdough]] has left in the [[dough]] expands, and the [[flour]] at the surface browns into a crust.</text>
</revision></page>
<page><title>Dough</title><ns>0</ns><id>10</id><revision><id>10</id>
  <text xml:space="preserve">'''Dough''' is a paste of [[flour]] and water. For [[bread]] it is kneaded, left to rise with [[yeast]] or [[sourdough]], and shaped before [[baking]].</text>
</revision></page>
<page><title>Flour</title><ns>0</ns><id>11</id><revision><id>11</id>
  <text xml:space="preserve">'''Flour''' is ground grain. Wheat flour suits [[bread]] [[baking]] because its gluten lets [[dough]] hold the gas made by [[yeast]].</text>
</revision></page>
<page><title>Sourdough</title><ns>0</ns><id>12</id><revision><id>12</id>
  <text xml:space="preserve">'''Sourdough''' is [[bread]] raised by a starter, a culture of wild [[yeast]] and bacteria in [[flour]] and water. The [[dough]] ferments for many hours before [[baking]].</text>
</revision></page>
<page><title>Yeast</title><ns>0</ns><id>13</id><revision><id>13</id>
  <text xml:space="preserve">'''Yeast''' is a single-celled fungus. In [[bread]] [[baking]] it feeds on sugars from [[flour]] and inflates the [[dough]].</text>
</revision></page>
<page><title>Ruby on Rails</title><ns>0</ns><id>14</id><revision><id>14</id>
  <text xml:space="preserve">'''Ruby on Rails''' is a framework for [[web application]]s, written in [[Ruby (programming language)|Ruby]]. [[Active Record]] maps its models to a database, and a [[Model-view-controller|controller]] answers each request.</text>
</revision></page>
<page><title>Ruby (programming language)</title><ns>0</ns><id>15</id><revision><id>15</id>
  <text xml:space="preserve">'''Ruby''' is an object-oriented programming language whose libraries are called gems. It is best known for [[Rails|Ruby on Rails]], a framework for [[web application]]s that includes [[Active Record]].</text>
</revision></page>
<page><title>Active Record</title><ns>0</ns><id>16</id><revision><id>16</id>
  <text xml:space="preserve">'''Active Record''' is the database layer of [[Ruby on Rails]]. Each table of a [[web application]] becomes a [[Ruby (programming language)|Ruby]] class, which a [[Model-view-controller|controller]] queries. Migrations change the schema.</text>
</revision></page>
<page><title>Model-view-controller</title><ns>0</ns><id>17</id><revision><id>17</id>
  <text xml:space="preserve">'''Model-view-controller''' divides a [[web application]] into data, presentation and the handling of requests. In [[Ruby on Rails]] the models are [[Active Record]] classes written in [[Ruby (programming language)|Ruby]].</text>
</revision></page>
<page><title>Web application</title><ns>0</ns><id>18</id><revision><id>18</id>
  <text xml:space="preserve">A '''web application''' is a program used through a browser. In frameworks such as [[Ruby on Rails]], a route leads to a [[Model-view-controller|controller]], which loads data through [[Active Record]].</text>
</revision></page>
<page><title>Ruby</title><ns>0</ns><id>19</id><revision><id>19</id>
  <text xml:space="preserve">A '''ruby''' is a red [[gemstone]], a form of corundum coloured by chromium. Corundum of any other colour is called sapphire.</text>
</revision></page>
<page><title>Gemstone</title><ns>0</ns><id>20</id><revision><id>20</id>
  <text xml:space="preserve">A '''gemstone''' is a mineral that is cut and polished for jewellery, such as diamond, emerald or [[ruby]].</text>
</revision></page>
<page><title>Railway</title><ns>0</ns><id>21</id><revision><id>21</id>
  <text xml:space="preserve">A '''railway''' carries trains on steel rails, which are fixed to sleepers. A tram runs on rails laid in the street.</text>
</revision></page>
<page><title>Amateur astronomy</title><ns>0</ns><id>22</id><revision><id>22</id>
  <text xml:space="preserve">'''Amateur astronomy''' is the hobby of observing the night sky. With [[binoculars]], or a [[telescope]] and a few [[eyepiece]]s, an amateur can see [[planet]]s, [[nebula]]e and [[Galaxy|galaxies]].</text>
</revision></page>
<page><title>Telescope</title><ns>0</ns><id>23</id><revision><id>23</id>
  <text xml:space="preserve">A '''telescope''' gathers light with a mirror or a lens and presents it to an [[eyepiece]]. In [[amateur astronomy]] it is turned on the Moon, [[planet]]s, [[nebula]]e and [[Galaxy|galaxies]].</text>
</revision></page>
<page><title>Eyepiece</title><ns>0</ns><id>24</id><revision><id>24</id>
  <text xml:space="preserve">An '''eyepiece''' magnifies the image formed by a [[telescope]]. In [[amateur astronomy]], high powers are used for [[planet]]s and low ones for a large [[nebula]].</text>
</revision></page>
<page><title>Nebula</title><ns>0</ns><id>25</id><revision><id>25</id>
  <text xml:space="preserve">A '''nebula''' is a cloud of gas and dust among the stars. In [[amateur astronomy]], a filter on the [[eyepiece]] of a [[telescope]] makes it easier to see. [[Galaxy|Galaxies]] were once counted as nebulae.</text>
</revision></page>
<page><title>Galaxy</title><ns>0</ns><id>26</id><revision><id>26</id>
  <text xml:space="preserve">A '''galaxy''' is a system of billions of stars. Through an amateur's [[telescope]] it looks like a faint [[nebula]] in the [[eyepiece]]; measuring its distance was a turning point in astronomy.</text>
</revision></page>
<page><title>Planet</title><ns>0</ns><id>27</id><revision><id>27</id>
  <text xml:space="preserve">A '''planet''' is a large body that orbits a star. The solar system has eight. Jupiter and Saturn are favourites of [[amateur astronomy]], since any [[telescope]] shows them well. A [[nebula]] gave birth to them all.</text>
</revision></page>
<page><title>Bird watching</title><ns>0</ns><id>28</id><revision><id>28</id>
  <text xml:space="preserve">'''Bird watching''' is the observation of wild birds as a pastime, usually with [[binoculars]] and often from a hide. Each [[species]] is told by its [[plumage]] and song. The seasons of [[Bird migration|migration]] are the busiest.</text>
</revision></page>
<page><title>Bird migration</title><ns>0</ns><id>29</id><revision><id>29</id>
  <text xml:space="preserve">'''Bird migration''' is the seasonal journey between breeding and wintering grounds. Many [[species]] change their [[plumage]] before they leave. Headlands are good places for [[Birding|bird watching]] with [[binoculars]].</text>
</revision></page>
<page><title>Plumage</title><ns>0</ns><id>30</id><revision><id>30</id>
  <text xml:space="preserve">'''Plumage''' is a bird's covering of feathers. In [[bird watching]], its pattern as seen through [[binoculars]] identifies the [[species]]. Most birds moult before [[Bird migration|migration]].</text>
</revision></page>
<page><title>Binoculars</title><ns>0</ns><id>31</id><revision><id>31</id>
  <text xml:space="preserve">'''Binoculars''' are a pair of small telescopes, one for each eye. In [[bird watching]] they show enough of a bird's [[plumage]] to name its [[species]], even on [[Bird migration|migration]] overhead.</text>
</revision></page>
<page><title>Species</title><ns>0</ns><id>32</id><revision><id>32</id>
  <text xml:space="preserve">A '''species''' is a group of living things that breed with one another. People who go [[bird watching]] list the bird species that they have seen, told apart by [[plumage]] and song.</text>
</revision></page>
<page><title>Vegetable gardening</title><ns>0</ns><id>33</id><revision><id>33</id>
  <text xml:space="preserve">'''Vegetable gardening''' is the growing of plants for the kitchen, at home or on an [[allotment]]. The gardener feeds the [[soil]] with [[compost]], raises [[seedling]]s and keeps weeds down with [[mulch]].</text>
</revision></page>
<page><title>Allotment</title><ns>0</ns><id>34</id><revision><id>34</id>
  <text xml:space="preserve">An '''allotment''' is a rented plot for [[vegetable gardening]]. Tenants improve its [[soil]] with [[compost]] and [[mulch]], and often swap [[seedling]]s.</text>
</revision></page>
<page><title>Compost</title><ns>0</ns><id>35</id><revision><id>35</id>
  <text xml:space="preserve">'''Compost''' is rotted plant matter. In [[vegetable gardening]] it is dug into the [[soil]], spread as a [[mulch]] on an [[allotment]], or sieved for [[seedling]]s.</text>
</revision></page>
<page><title>Soil</title><ns>0</ns><id>36</id><revision><id>36</id>
  <text xml:space="preserve">'''Soil''' is the mixture of minerals and humus in which plants root. For [[vegetable gardening]], as on an [[allotment]], it is enriched with [[compost]] and covered with [[mulch]].</text>
</revision></page>
<page><title>Mulch</title><ns>0</ns><id>37</id><revision><id>37</id>
  <text xml:space="preserve">A '''mulch''' is a layer of straw or [[compost]] laid on the [[soil]]. In [[vegetable gardening]] it saves water and smothers weeds around [[seedling]]s.</text>
</revision></page>
<page><title>Seedling</title><ns>0</ns><id>38</id><revision><id>38</id>
  <text xml:space="preserve">A '''seedling''' is a young plant. In [[vegetable gardening]], seed is often sown in [[compost]] indoors and moved to the [[soil]] after the last frost.</text>
</revision></page>
<page><title>Marathon</title><ns>0</ns><id>39</id><revision><id>39</id>
  <text xml:space="preserve">The '''marathon''' is a running race of 26.2 miles. Training for it builds weekly [[mileage]] round a [[long run]], practises the goal [[Pace (running)|pace]], and ends with a [[taper]].</text>
</revision></page>
<page><title>Long run</title><ns>0</ns><id>40</id><revision><id>40</id>
  <text xml:space="preserve">The '''long run''' is the main session of [[marathon]] training. It is run at an easy [[Pace (running)|pace]], makes up about a third of the week's [[mileage]], and shortens during the [[taper]].</text>
</revision></page>
<page><title>Mileage</title><ns>0</ns><id>41</id><revision><id>41</id>
  <text xml:space="preserve">A runner's '''mileage''' is the distance covered in a week. In [[marathon]] training it rises slowly with the [[long run]], mostly at an easy [[Pace (running)|pace]], until the [[taper]].</text>
</revision></page>
<page><title>Pace (running)</title><ns>0</ns><id>42</id><revision><id>42</id>
  <text xml:space="preserve">'''Pace''' is the time taken to run a mile or a kilometre. In [[marathon]] training, part of a [[long run]] may be at race pace, while most [[mileage]] is slower.</text>
</revision></page>
<page><title>Taper</title><ns>0</ns><id>43</id><revision><id>43</id>
  <text xml:space="preserve">A '''taper''' is the easing of training before a race such as a [[marathon]]. The [[mileage]] and the [[long run]] are cut, while the [[Pace (running)|pace]] is kept.</text>
</revision></page>
<page><title>Solar power</title><ns>0</ns><id>44</id><revision><id>44</id>
  <text xml:space="preserve">'''Solar power''' is electricity made from sunlight, mostly by [[Photovoltaics|photovoltaic]] [[Solar panel|panels]]. An [[inverter]] passes it to a house or the grid, and a [[battery]] can store it.</text>
</revision></page>
<page><title>Solar panel</title><ns>0</ns><id>45</id><revision><id>45</id>
  <text xml:space="preserve">A '''solar panel''' is a sealed sheet of [[Photovoltaics|photovoltaic]] cells. In a [[solar power]] system it feeds an [[inverter]] or charges a [[battery]].</text>
</revision></page>
<page><title>Photovoltaics</title><ns>0</ns><id>46</id><revision><id>46</id>
  <text xml:space="preserve">'''Photovoltaics''' is the direct conversion of light into electricity, and the basis of most [[solar power]]. Cells are joined into [[Solar panel|panels]], whose current goes to an [[inverter]] or a [[battery]].</text>
</revision></page>
<page><title>Inverter</title><ns>0</ns><id>47</id><revision><id>47</id>
  <text xml:space="preserve">An '''inverter''' turns direct current into alternating current. In [[solar power]] it stands between the [[Photovoltaics|photovoltaic]] [[Solar panel|panels]] or the [[battery]] and the mains.</text>
</revision></page>
<page><title>Battery</title><ns>0</ns><id>48</id><revision><id>48</id>
  <text xml:space="preserve">A '''battery''' stores energy chemically. With [[solar power]] it keeps what [[Photovoltaics|photovoltaic]] [[Solar panel|panels]] make by day, for an [[inverter]] to supply at night.</text>
</revision></page>
<page><title>Rails</title><ns>0</ns><id>49</id><redirect title="Ruby on Rails"/><revision><id>49</id>
  <text xml:space="preserve">#REDIRECT [[Ruby on Rails]]</text>
</revision></page>
<page><title>Birding</title><ns>0</ns><id>50</id><redirect title="Bird watching"/><revision><id>50</id>
  <text xml:space="preserve">#REDIRECT [[Bird watching]]</text>
</revision></page>
</mediawiki>
